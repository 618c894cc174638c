#include "frontend/survey.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"

namespace ebb::frontend {
namespace {

using namespace clang;

class Surveyor : public ConstDynamicRecursiveASTVisitor {
 public:
  explicit Surveyor(Survey& survey) : survey_(survey) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(const Decl* declaration) override {
    const auto* function = dyn_cast_if_present<FunctionDecl>(declaration);
    return (function != nullptr && function->isDependentContext()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitCallExpr(const CallExpr* call) override {
    callees_.insert(call->getCallee()->IgnoreParenImpCasts());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* reference) override {
    const auto* function = dyn_cast<FunctionDecl>(reference->getDecl());
    if (function != nullptr && !callees_.erase(reference) && function->isUsed() && !function->isTemplated())
      survey_.address_taken.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl* record) override {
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
