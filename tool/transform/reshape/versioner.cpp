#include "transform/reshape/versioner.h"

#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {

using namespace ir;

void Versioner::version(const Op& op, Value* condition, Builder::Arm preferred) {
  const auto fallback = [&] {
    const llvm::SaveAndRestore inside(in_fallback_, true);
    b_.site = site_of(op);
    return clone(op);
  };
  // A loop is fused only within what is fused itself.
  bind(op.results, b_.branch(condition, preferred, fallback, {.versioned = true, .fused = op.attributes.fused}));
}

void Versioner::visit(const Op& op) { in_fallback_ || is_fallback(op) ? Cloner::visit(op) : visit_preferred(op); }

const Site* Versioner::site_of(const Op& op) {
  if (!in_fallback_ || op.site == nullptr) return op.site;
  const Site*& marked = fallback_sites_[op.site];
  if (marked != nullptr) return marked;
  Site copy = *op.site;
  copy.is_fallback = true;
  return marked = b_.program().add(copy);
}

}  // namespace ebb::transform
