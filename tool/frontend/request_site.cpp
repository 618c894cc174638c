#include "frontend/request_site.h"

#include "frontend/speller.h"

namespace ebb::frontend {

using namespace clang;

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
  if (!sites_.contains(instance.getCanonicalDecl())) {
    auto* space = cast<NamespaceDecl>(find_in_runtime(context_, "late")->getDeclContext()->getParent());
    for (const NamespaceDecl* part : space->redecls())
      for (const Decl* member : part->decls())
        if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(member))
          for (const FunctionDecl* used : pattern->specializations())
            if (!diagnostics_.is_foreign(used->getPointOfInstantiation()))
              follow(*used, used->getPointOfInstantiation());
  }
  return sites_.lookup_or(instance.getCanonicalDecl(), instance.getPointOfInstantiation());
}

}  // namespace ebb::frontend
