// Clang keeps the code of an OpenMP directive apart from that of its function. These put it back.
#pragma once

#include "clang/AST/StmtOpenMP.h"
#include "frontend/clang.h"

namespace ebb::frontend {

/// As Stmt::children(), which leaves out the clauses of an OpenMP directive, and all the code that it captures.
inline llvm::SmallVector<const clang::Stmt*> children_of(const clang::Stmt& statement) {
  llvm::SmallVector<const clang::Stmt*> children(statement.children());
  if (const auto* captured = clang::dyn_cast<clang::CapturedStmt>(&statement))
    children.push_back(captured->getCapturedStmt());
  if (const auto* directive = clang::dyn_cast<clang::OMPExecutableDirective>(&statement)) {
    for (const clang::OMPClause* clause : directive->clauses()) {
      llvm::append_range(children, clause->children());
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
