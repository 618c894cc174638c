#include "analysis/changes.h"

#include "analysis/alias.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

// A vector grows by moving the pointer to its end.
bool may_write_pointer(const ir::Op& op) {
  if (op.is(Kind::Store)) return accessed_type(op).is_pointer() || op.attributes.raw_bits;
  return op.attributes.layout == nullptr || op.attributes.layout->holds_pointers;
}

}  // namespace

void for_each_write(const ir::Op& op, const PointsTo& points_to,
                    llvm::function_ref<void(const Objects&, bool floats, bool others)> visit) {
  if (op.is(Kind::Store)) {
    const ir::Type type = accessed_type(op);
    const bool is_any = op.attributes.raw_bits || (op.attributes.punned && type.is_floating());
    visit(points_to.objects(op.operands[0]), is_any || type.is_floating(), is_any || !type.is_floating());
  } else if (const ir::Value* address = written_address(op)) {
    visit(points_to.objects(address), op.attributes.layout == nullptr || !op.attributes.layout->runs.empty(), true);
  } else if (op.is(Kind::Local)) {
    visit(points_to.objects(op.result()), true, true);
  } else if (inner_call(op) == ir::InnerCall::Ends) {
    visit(points_to.inner_memory(), true, true);
  } else if (is_opaque_call(op) && !op.is_pure()) {
    for (const auto [i, reach] : llvm::enumerate(op.attributes.callee->native->parameters))
      visit(points_to.reached(op, i).all(), reach.writes_floats, reach.writes);
    if (origin_of(*op.attributes.callee) == ir::Origin::Library) return;
    Targets globals;
    globals.attached.set(kGlobals);
    visit(points_to.closure(globals).all() | points_to.behind_globals(), true, true);
  }
}

Changes::Changes(ir::Module& module, const PointsTo& points_to) {
  // The result stands for the regions.
  std::uint64_t plain = 1;
  for (const auto [i, parameter] : llvm::enumerate(module.parameters))
    if (parameter.role == ir::Role::Plain) plain |= std::uint64_t{1} << place_of(i);
  for (const ir::Function* function : module.functions()) {
    ir::walk_forward(function->body(), [&](const ir::Op& op) {
      for_each_write(op, points_to, [&](const Objects& objects, bool floats, bool others) {
        const std::uint64_t change = others && may_write_pointer(op) ? 3 : floats ? 1 : 0;
        for (const ObjectId id : objects) {
          if (points_to[id].role == ir::Role::Active) bits_ |= change << place_of(points_to[id].parameter);
          if (points_to[id].is_unbounded() && change != 0) bits_ |= plain;
        }
      });
    });
  }
}

}  // namespace ebb::analysis
