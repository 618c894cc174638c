#include "analysis/repeatable.h"

#include "analysis/alias.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

// Foreign memory can come only from calls, which are judged themselves.
bool are_expendable(const Objects& objects, const ir::Module& module, const PointsTo& points_to) {
  for (const ObjectId id : objects) {
    const Object& object = points_to[id];
    const bool is_own = object.kind == Object::Kind::Own || object.kind == Object::Kind::Returned || id == kForeign;
    const bool is_restored = object.role == ir::Role::Active && module.parameters[object.parameter].is_restored;
    if (!is_own && id != kConstants && object.role != ir::Role::Result && !is_restored) return false;
  }
  return true;
}

bool is_repeatable(const ir::Op& op, const ir::Module& module, const PointsTo& points_to) {
  if (op.attributes.is_volatile) return false;
  if (const ir::Value* address = written_address(op))
    return are_expendable(points_to.objects(address), module, points_to);
  return !is_opaque_call(op) || op.is_pure();
}

// What happens on the way to an exception happens once, as that ends the operator.
void examine(const ir::Block& block, const ir::Module& module, const PointsTo& points_to, Repeatability& found) {
  if (block.diverges()) return;
  for (const ir::Op* op : block.ops) {
    found.is_repeatable = found.is_repeatable && is_repeatable(*op, module, points_to);
    for (const ir::Value* operand : op->operands) {
      const Objects objects = operand->type.is_pointer() ? points_to.objects(operand) : Objects();
      found.reads_globals = found.reads_globals || objects.test(kGlobals) || objects.test(kStatics);
    }
    if (op->is(Kind::If) || op->is_loop())
      for (const ir::Block* nested : op->blocks) examine(*nested, module, points_to, found);
  }
}

}  // namespace

Repeatability find_repeatability(ir::Module& module, const PointsTo& points_to) {
  Repeatability found;
  for (const ir::Function* function : module.functions()) examine(function->body(), module, points_to, found);
  return found;
}

}  // namespace ebb::analysis
