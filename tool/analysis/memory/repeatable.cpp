#include "analysis/memory/repeatable.h"

namespace ebb::analysis {
namespace {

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

}  // namespace

Repeatability find_repeatability(ir::Module& module, const ModRef& mod_ref) {
  const Effects& effects = mod_ref.of(module.entry());
  const Objects read = effects.read.objects();
  return {!effects.is_external && are_expendable(effects.written.objects(), module, mod_ref.points_to()),
          read.test(kGlobals) || read.test(kStatics)};
}

}  // namespace ebb::analysis
