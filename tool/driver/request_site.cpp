#include "driver/request_site.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "frontend/directive_code.h"
#include "frontend/types.h"

namespace ebb::driver {
namespace {

using namespace clang;

const FunctionDecl* function_named_by(const Stmt& code) {
  if (const auto* call = dyn_cast<CallExpr>(&code)) return call->getDirectCallee();
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&code)) return construction->getConstructor();
  const auto* reference = dyn_cast<DeclRefExpr>(&code);
  return reference != nullptr ? dyn_cast<FunctionDecl>(reference->getDecl()) : nullptr;
}

// As std::make_unique may be, to construct one of Ebb's classes.
bool is_given_ebb(const FunctionDecl& function) {
  const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  return arguments != nullptr && llvm::any_of(arguments->asArray(), [](const TemplateArgument& argument) {
           const CXXRecordDecl* record = argument.getKind() == TemplateArgument::Type
                                             ? argument.getAsType().getNonReferenceType()->getAsCXXRecordDecl()
                                             : nullptr;
           return record != nullptr && is_in_ebb(record);
         });
}

/// Finds the calls to Ebb in the user's code.
class OperatorCalls : public RecursiveASTVisitor<OperatorCalls> {
 public:
  using Found = std::function<void(const FunctionDecl&, SourceLocation, const NamedDecl* sharer)>;

  OperatorCalls(const Diagnostics& diagnostics, Found found) : diagnostics_(diagnostics), found_(std::move(found)) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }  // Such as the instances of a generic lambda.
  static bool shouldWalkTypesOfTypeLocs() { return false; }

  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr ||
        (!isa<TranslationUnitDecl>(declaration) && diagnostics_.is_foreign(declaration->getLocation())))
      return true;
    const bool is_holder = holder_ == nullptr && isa<FunctionDecl, VarDecl, FieldDecl>(declaration);
    const llvm::SaveAndRestore within(holder_, is_holder ? cast<NamedDecl>(declaration) : holder_);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  // A call is visited before its callee.
  bool VisitExpr(const Expr* use) {
    const FunctionDecl* used = function_named_by(*use);
    if (used != nullptr && diagnostics_.is_foreign(used->getLocation()) && (is_in_ebb(used) || is_given_ebb(*used)))
      found_(*used, use->getBeginLoc(), is_shared() ? holder_ : nullptr);
    return true;
  }

 private:
  bool is_shared() const {
    if (holder_ == nullptr || holder_->isTemplated() || !holder_->isExternallyVisible()) return false;
    const SourceManager& sources = holder_->getASTContext().getSourceManager();
    return !sources.isWrittenInMainFile(sources.getExpansionLoc(holder_->getEndLoc()));
  }

  const Diagnostics& diagnostics_;
  Found found_;
  const NamedDecl* holder_ = nullptr;  ///< The outermost definition round what is being visited.
};

}  // namespace

void RequestSites::follow(const FunctionDecl& function, SourceLocation site, const NamedDecl* sharer) {
  const auto [entry, is_new] = uses_.try_emplace(function.getCanonicalDecl(), Uses{site, {}});
  const bool has_new_sharer = sharer != nullptr && entry->second.sharers.insert(sharer);
  if (!(is_new || has_new_sharer) || !(function.isTemplateInstantiation() || function.isImplicit())) return;
  std::vector<const Stmt*> pending{function.getBody()};
  // To make an object is to use its virtual methods.
  if (const auto* constructor = dyn_cast_if_present<CXXConstructorDecl>(function.getDefinition())) {
    for (const CXXCtorInitializer* initialiser : constructor->inits()) pending.push_back(initialiser->getInit());
    for (const CXXMethodDecl* method : constructor->getParent()->methods())
      if (method->isVirtual()) follow(*method, site, sharer);
  }
  while (!pending.empty()) {
    const Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr) continue;
    llvm::append_range(pending, frontend::children_of(*statement));
    const FunctionDecl* callee = function_named_by(*statement);
    if (callee != nullptr && diagnostics_.is_foreign(callee->getLocation())) follow(*callee, site, sharer);
  }
}

const RequestSites::Uses& RequestSites::uses_of(const FunctionDecl& instance) {
  if (!std::exchange(has_searched_, true))
    OperatorCalls(diagnostics_, std::bind_front(&RequestSites::follow, this)).TraverseAST(context_);
  return uses_.try_emplace(instance.getCanonicalDecl(), Uses{instance.getPointOfInstantiation(), {}}).first->second;
}

SourceLocation RequestSites::find(const FunctionDecl& instance) { return uses_of(instance).first; }

llvm::ArrayRef<const NamedDecl*> RequestSites::sharers(const FunctionDecl& instance) {
  return uses_of(instance).sharers.getArrayRef();
}

}  // namespace ebb::driver
