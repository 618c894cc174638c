#include "analysis/derivative/outside.h"

namespace ebb::analysis {
namespace {

using namespace ir;

llvm::StringRef why_cells_for(const Op& op, const ModRef& mod_ref, const Homes& homes) {
  const PointsTo& points_to = mod_ref.points_to();
  if (inner_call(op) != InnerCall::None) return "the function takes a derivative of its own";
  if (op.attributes.team) return "the function has a parallel loop";
  if (is_opaque_call(op)) {
    const Effects effects = mod_ref.of(op);
    if (homes.is_active(op) && (!is_tracked_call(op) || has_outside(effects.read.floats | effects.written.floats)))
      return "a rule, or a function of another file, can reach it";
    if (has_outside(effects.written.floats) && !op.parent->diverges())
      return "the function calls code that Ebb cannot see, which may overwrite it";
  }
  for (unsigned i = 0; i < addresses_in(op); ++i) {
    if (!is_outside_access(op, i, points_to, homes)) continue;
    if (op.is(Kind::Copy) && op.attributes.layout == nullptr && homes.route(op, 1) != Route::None)
      return "the function copies it as raw bytes";
    for (const ObjectId id : points_to.objects(op.operands[i]))
      if (id != kConstants && !points_to[id].is_unbounded() && !homes.has_buffer(id))
        return "a pointer to it may also be to other memory that has no buffer";
  }
  return {};
}

}  // namespace

bool has_outside(const Objects& objects) {
  return llvm::any_of(std::array{kPlain, kGlobals, kStatics, kForeign}, [&](ObjectId id) { return objects.test(id); });
}

bool is_outside_access(const Op& op, unsigned operand, const PointsTo& points_to, const Homes& homes) {
  return homes.route(op, operand) == Route::Keyed && has_outside(points_to.objects(op.operands[operand]));
}

llvm::StringRef why_cells(Module& module, const ModRef& mod_ref, const Homes& homes) {
  if (module.mode == Mode::Exported) return "the function's callers are in other files";
  const PointsTo& points_to = mod_ref.points_to();
  for (const auto [parameter, value] : llvm::zip(module.parameters, module.entry().body().arguments))
    if (parameter.role == Role::Result && has_outside(points_to.closure(points_to.targets(value)).all()))
      return "the function's result may point to it";
  llvm::StringRef reason;
  for (const Function* function : module.functions())
    walk_forward(function->body(), [&](const Op& op) {
      if (reason.empty()) reason = why_cells_for(op, mod_ref, homes);
    });
  return reason;
}

}  // namespace ebb::analysis
