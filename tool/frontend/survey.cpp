#include "frontend/survey.h"

#include "clang/AST/RecursiveASTVisitor.h"

namespace ebb::frontend {
namespace {

using namespace clang;

class Surveyor : public RecursiveASTVisitor<Surveyor> {
 public:
  explicit Surveyor(Survey& survey) : survey_(survey) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool TraverseDecl(Decl* declaration) {
    const auto* function = dyn_cast_if_present<FunctionDecl>(declaration);
    return (function != nullptr && function->isDependentContext()) || RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitCallExpr(const CallExpr* call) {
    callees_.insert(call->getCallee()->IgnoreParenImpCasts());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* reference) {
    const auto* function = dyn_cast<FunctionDecl>(reference->getDecl());
    if (function != nullptr && !callees_.erase(reference) && function->isUsed() && !function->isTemplated())
      survey_.address_taken.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl* record) {
    if (record->isCompleteDefinition() && !record->isDependentContext() && !record->isInvalidDecl() &&
        record->isPolymorphic())
      survey_.polymorphic_classes.insert(record);
    return true;
  }

 private:
  Survey& survey_;
  llvm::DenseSet<const Expr*> callees_;
};

}  // namespace

Survey::Survey(ASTContext& context) { Surveyor(*this).TraverseAST(context); }

}  // namespace ebb::frontend
