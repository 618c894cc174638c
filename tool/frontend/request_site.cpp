#include "frontend/request_site.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

/// Finds the calls to Ebb in the user's code.
class OperatorCalls : public RecursiveASTVisitor<OperatorCalls> {
 public:
  using Found = std::function<void(const FunctionDecl&, SourceLocation)>;

  OperatorCalls(const Diagnostics& diagnostics, Found found) : diagnostics_(diagnostics), found_(std::move(found)) {}

  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldWalkTypesOfTypeLocs() { return false; }

  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr ||
        (!isa<TranslationUnitDecl>(declaration) && diagnostics_.is_foreign(declaration->getLocation())))
      return true;
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitCallExpr(const CallExpr* call) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee != nullptr && is_in_ebb(callee)) found_(*callee, call->getBeginLoc());
    return true;
  }

 private:
  const Diagnostics& diagnostics_;
  Found found_;
};

}  // namespace

void RequestSites::follow(const FunctionDecl& function, SourceLocation site) {
  if (!sites_.try_emplace(function.getCanonicalDecl(), site).second || !function.isTemplateInstantiation()) return;
  std::vector<const Stmt*> pending{function.getBody()};
  while (!pending.empty()) {
    const Stmt* statement = pending.back();
    pending.pop_back();
    if (statement == nullptr) continue;
    llvm::append_range(pending, statement->children());
    const FunctionDecl* callee = nullptr;
    if (const auto* call = dyn_cast<CallExpr>(statement)) callee = call->getDirectCallee();
    if (const auto* construction = dyn_cast<CXXConstructExpr>(statement)) callee = construction->getConstructor();
    if (callee != nullptr && diagnostics_.is_foreign(callee->getLocation())) follow(*callee, site);
  }
}

SourceLocation RequestSites::find(const FunctionDecl& instance) {
  if (!std::exchange(has_searched_, true)) {
    OperatorCalls calls(diagnostics_, [&](const FunctionDecl& callee, SourceLocation site) { follow(callee, site); });
    calls.TraverseAST(context_);
  }
  const SourceLocation site = sites_.lookup(instance.getCanonicalDecl());
  return site.isValid() ? site : instance.getPointOfInstantiation();
}

}  // namespace ebb::frontend
