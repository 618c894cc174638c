#include "frontend/survey.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "frontend/mentions.h"
#include "frontend/types.h"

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

  bool VisitImplicitCastExpr(const ImplicitCastExpr* cast) {
    if (cast->getCastKind() == CK_LValueToRValue) read_.insert(whole_object(cast->getSubExpr()));
    return true;
  }

  bool VisitMemberExpr(const MemberExpr* member) {
    note_reference(*member, member->getMemberDecl());
    return true;
  }

  bool VisitDeclRefExpr(const DeclRefExpr* reference) {
    note_reference(*reference, reference->getDecl());
    const auto* function = dyn_cast<FunctionDecl>(reference->getDecl());
    if (function != nullptr && !callees_.erase(reference) && function->isUsed() && !function->isTemplated())
      survey_.address_taken.insert(function->getCanonicalDecl());
    return true;
  }

  bool VisitFunctionDecl(const FunctionDecl* function) {
    // A source may define what a library only declares, as it does boost::assertion_failed.
    if (function->doesThisDeclarationHaveABody() &&
        (is_users(*function) || function->getASTContext().getSourceManager().isInMainFile(function->getLocation())))
      survey_.definitions.push_back(function);
    return true;
  }

  bool VisitRecordDecl(const RecordDecl* record) {
    if (record->isCompleteDefinition() && !record->isDependentContext() && !record->isInvalidDecl() &&
        !is_in_library(record))
      survey_.records.push_back(record);
    return true;
  }

  bool VisitCXXRecordDecl(const CXXRecordDecl* record) {
    if (record->isCompleteDefinition() && !record->isDependentContext() && !record->isInvalidDecl() &&
        record->isPolymorphic())
      survey_.polymorphic_classes.insert(record);
    return true;
  }

 private:
  // What an element or a field is a part of.
  static const Expr* whole_object(const Expr* part) {
    part = part->IgnoreParenImpCasts();
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(part)) return whole_object(element->getBase());
    const auto* member = dyn_cast<MemberExpr>(part);
    return member != nullptr && isa<FieldDecl>(member->getMemberDecl()) ? whole_object(member->getBase()) : part;
  }

  void note_reference(const Expr& reference, const ValueDecl* declaration) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (!read_.erase(&reference) && variable != nullptr && variable->hasGlobalStorage())
      survey_.referred_to.insert(variable->getCanonicalDecl());
  }

  Survey& survey_;
  llvm::DenseSet<const Expr*> read_;
  llvm::DenseSet<const Expr*> callees_;
};

}  // namespace

Survey::Survey(ASTContext& context) { Surveyor(*this).TraverseAST(context); }

}  // namespace ebb::frontend
