#include "driver/request_site.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "frontend/types.h"

namespace ebb::driver {
namespace {

using namespace clang;

/// Finds the calls to Ebb in the user's code.
class OperatorCalls : public RecursiveASTVisitor<OperatorCalls> {
 public:
  using Found = std::function<void(const FunctionDecl&, SourceLocation, const NamedDecl* sharer)>;

  OperatorCalls(const Diagnostics& diagnostics, Found found) : diagnostics_(diagnostics), found_(std::move(found)) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldWalkTypesOfTypeLocs() { return false; }

  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr ||
        (!isa<TranslationUnitDecl>(declaration) && diagnostics_.is_foreign(declaration->getLocation())))
      return true;
    const bool is_holder = holder_ == nullptr && isa<FunctionDecl, VarDecl, FieldDecl>(declaration);
    const llvm::SaveAndRestore within(holder_, is_holder ? cast<NamedDecl>(declaration) : holder_);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitCallExpr(const CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee != nullptr && is_in_ebb(callee)) found_(*callee, call->getBeginLoc(), is_shared() ? holder_ : nullptr);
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
  if (!(is_new || has_new_sharer) || !function.isTemplateInstantiation()) return;
  std::vector<const Stmt*> pending{function.getBody()};
  while (!pending.empty()) {
    const Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr) continue;
    llvm::append_range(pending, statement->children());
    const FunctionDecl* callee = nullptr;
    if (const auto* call = dyn_cast<CallExpr>(statement)) callee = call->getDirectCallee();
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) callee = construction->getConstructor();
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
