#include "transform/prepare/expand_kernels.h"

#include "llvm/ADT/Sequence.h"

namespace ebb::transform {

using namespace ir;

llvm::DenseSet<const Op*> find_calls_to_expand(Module& module, const Form& asked, const analysis::PointsTo& points_to,
                                               const analysis::Activity& activity, const analysis::Homes& homes) {
  const auto can_serve = [&](const Op& call, unsigned operand) {
    // A bilinear kernel is handed one array of shadows, and a rule finds them by address, even behind a Detach.
    if (is_bilinear(call)) return asked.width == 1 && homes.route(call, operand) != analysis::Route::Keyed;
    return !activity.is_any_active(points_to.targets(call.operands[operand]).detached);
  };
  llvm::DenseSet<const Op*> found;
  for (const Function* function : module.functions()) {
    walk_forward(function->body(), [&](const Op& op) {
      if (!op.is(Kind::Call) || op.attributes.callee->expansion() == nullptr || !activity.is_active(op)) return;
      if (asked.is_nested || asked.on_device ||
          !llvm::all_of(llvm::seq<unsigned>(0, op.operands.size()), [&](unsigned i) { return can_serve(op, i); }))
        found.insert(&op);
    });
  }
  return found;
}

}  // namespace ebb::transform
