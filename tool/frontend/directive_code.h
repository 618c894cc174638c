// Clang keeps the code of an OpenMP directive apart from that of its function. These put it back.
#pragma once

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenMP.h"
#include "frontend/clang.h"

namespace ebb::frontend {

/// The `declare reduction` that one of a reduction clause's operations stands for, or null.
inline const clang::OMPDeclareReductionDecl* declared_reduction(const clang::Expr* operation) {
  const auto* call = clang::dyn_cast_if_present<clang::CallExpr>(operation);
  const auto* callee = call != nullptr ? clang::dyn_cast<clang::OpaqueValueExpr>(call->getCallee()) : nullptr;
  if (callee == nullptr || callee->getSourceExpr() == nullptr) return nullptr;
  return clang::dyn_cast_if_present<clang::OMPDeclareReductionDecl>(
      callee->getSourceExpr()->getReferencedDeclOfCallee());
}

/// As Stmt::children(), which leaves out the clauses of an OpenMP directive, and all the code that it captures.
inline llvm::SmallVector<const clang::Stmt*> children_of(const clang::Stmt& statement) {
  llvm::SmallVector<const clang::Stmt*> children(statement.children());
  if (const auto* captured = clang::dyn_cast<clang::CapturedStmt>(&statement))
    children.push_back(captured->getCapturedStmt());
  if (const auto* directive = clang::dyn_cast<clang::OMPExecutableDirective>(&statement)) {
    for (const clang::OMPClause* clause : directive->clauses()) {
      llvm::append_range(children, clause->children());
      if (const auto* reduction = clang::dyn_cast<clang::OMPReductionClause>(clause))
        for (const clang::Expr* operation : reduction->reduction_ops())
          if (const auto* declared = declared_reduction(operation))
            children.append({declared->getCombiner(), declared->getInitializer()});
      if (const auto* prepared = clang::OMPClauseWithPreInit::get(clause))
        children.push_back(prepared->getPreInitStmt());
    }
  }
  return children;
}

/// The function whose body declares it, or null.
inline const clang::FunctionDecl* function_round(const clang::Decl& local) {
  const clang::DeclContext* scope = local.getDeclContext();
  while (clang::isa<clang::CapturedDecl>(scope)) scope = scope->getParent();
  return clang::dyn_cast<clang::FunctionDecl>(scope);
}

}  // namespace ebb::frontend
