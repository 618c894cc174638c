#include "analysis/derivative/homes.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

bool can_have_buffer(const Object& object, const ir::Module& module) {
  if (object.kind == Object::Kind::Behind && module.parameters[object.parameter].is_scattered) return false;
  return object.kind == Object::Kind::Own || ir::has_shadow(object.role);
}

}  // namespace

unsigned addresses_in(const ir::Op& op) {
  if (ir::is_bilinear(op)) return 3;
  if (op.is(Kind::Copy)) return 2;
  return op.is(Kind::Load) || op.is(Kind::Store) || op.is(Kind::Fill) ? 1 : 0;
}

Homes::Homes(ir::Module& module, const PointsTo& points_to, const Activity& activity, bool optimise)
    : module_(module), points_to_(points_to), activity_(activity), functions_(module.functions()) {
  for (const auto [id, object] : llvm::enumerate(points_to.all()))
    if (!can_have_buffer(object, module) || (!optimise && object.kind == Object::Kind::Own)) keyed_.set(id);

  for_each_op([&](const ir::Op& op) {
    for (unsigned i = 0; i < addresses_in(op); ++i) {
      if (!touches_shadow(op, i)) continue;
      const Objects objects = points_to.objects(op.operands[i]);
      shadowed_ |= objects;
      // Only cells know their own types, so bytes of no known type are copied cell by cell.
      if (op.is(Kind::Copy) && op.attributes.layout == nullptr)
        for (const ObjectId id : objects)
          if (points_to[id].kind == Object::Kind::Own) keyed_.set(id);
    }
    // Another file, or a rule, looks up every address, and may store active values in all that it is handed.
    if (is_opaque_call(op) && !ir::is_bilinear(op) && activity.is_active(op)) {
      if (!is_tracked_call(op)) {
        registered_.set(kGlobals);
        registered_ |= points_to.behind_globals();
      }
      for (const auto [i, reach] : llvm::enumerate(op.attributes.callee->native->parameters))
        if (reach.reads_floats && !reach.only_wholes && !reach.refused) registered_ |= points_to.reached(op, i).all();
    }
  });
  // So does the caller, for what is handed back to it.
  for (const auto [i, parameter] : llvm::enumerate(module.entry().body().arguments)) {
    if (module.mode != ir::Mode::Exported && module.parameters[i].role != ir::Role::Result) continue;
    Objects parts = points_to.closure(points_to.targets(parameter)).all();
    if (module.mode != ir::Mode::Exported) parts.intersectWithComplement(points_to.objects(parameter));
    registered_ |= parts;
  }
  if (module.mode == ir::Mode::Exported) {
    Targets outside;
    for (const ObjectId id : {kGlobals, kStatics}) outside.attached.set(id);
    for (const ir::Value* result : module.entry().body().yields) outside.add(points_to.targets(result));
    registered_ |= points_to.closure(outside).all();
  }
  shadowed_ |= registered_;

  find_indirect_pointers();
  for_each_op([&](const ir::Op& op) {
    for (unsigned i = 0; i < addresses_in(op); ++i) {
      const Route own = route(op, i);
      // The runtime does the whole of a copy if it must look up either end.
      const bool by_runtime =
          op.is(Kind::Copy) && (op.attributes.layout == nullptr || route(op, 1 - i) == Route::Keyed);
      if (own == Route::Found || own == Route::Keyed || (own == Route::Beside && by_runtime))
        registered_ |= points_to.objects(op.operands[i]);
    }
    // A buffer goes back to the pool by its own address, or else by a search.
    if (op.is(Kind::Free) && !has_shadow_pointer(op.operands[0]))
      registered_ |= points_to.objects(op.operands[0]) & shadowed_;
  });
  find_active_functions();
}

void Homes::for_each_op(llvm::function_ref<void(const ir::Op&)> visit) const {
  for (const ir::Function* function : functions_) ir::walk_forward(function->body(), visit);
}

bool Homes::touches_shadow(const ir::Op& op, unsigned operand) const {
  if (op.is(Kind::Load)) return activity_.is_active(op.result());
  // An integer that is stored through a cast pointer or a union may take the place of a floating value.
  if (op.is(Kind::Store) && !op.operands[1]->type.is_floating() && !op.attributes.raw_bits) return false;
  if (op.attributes.layout != nullptr && op.attributes.layout->runs.empty()) return false;
  return activity_.is_any_active(points_to_.objects(op.operands[0])) &&
         (operand == 0 || activity_.is_any_active(points_to_.targets(op.operands[operand]).attached));
}

// A pointer has a shadow pointer if every pointer that it may be a copy of has one.
void Homes::find_indirect_pointers() {
  llvm::DenseMap<const ir::Value*, llvm::SmallVector<const ir::Value*, 2>> copies;
  std::vector<const ir::Value*> pending;
  const auto start = [&](const ir::Value* pointer, bool has_origin) {
    Objects without_buffer = points_to_.objects(pointer);
    without_buffer.intersectWithComplement(shadowed_ - keyed_);
    if (pointer->type.is_pointer() && (!has_origin || !without_buffer.empty())) pending.push_back(pointer);
  };
  for (const ir::Value* parameter : module_.entry().body().arguments)
    start(parameter, module_.mode != ir::Mode::Exported);
  for_each_op([&](const ir::Op& op) {
    ir::for_each_passed(module_, op,
                        [&](ir::Value* from, const ir::Value* to) { copies[ir::root_of(from)].push_back(to); });
    const bool has_origin =
        llvm::is_contained({Kind::Local, Kind::Allocate, Kind::Offset, Kind::Select, Kind::If}, op.kind) ||
        op.is_loop() || ir::calls_body(op);
    if (!op.is(Kind::Offset))
      for (const ir::Value* result : op.results) start(result, has_origin);
  });
  while (!pending.empty()) {
    const ir::Value* pointer = pending.back();
    pending.pop_back();
    if (indirect_.insert(pointer).second) llvm::append_range(pending, copies.lookup(pointer));
  }
}

bool Homes::has_shadow_pointer(const ir::Value* pointer) const {
  return pointer->type.is_pointer() && !indirect_.contains(ir::root_of(const_cast<ir::Value*>(pointer))) &&
         !points_to_.objects(pointer).empty();
}

Route Homes::route(const ir::Op& op, unsigned operand) const {
  if (!touches_shadow(op, operand)) return Route::None;
  if (has_shadow_pointer(op.operands[operand])) return Route::Beside;
  return keyed_.intersects(points_to_.objects(op.operands[operand])) ? Route::Keyed : Route::Found;
}

// Elements may be looked up by address wherever their object may, even if these are constants.
bool Homes::is_active(const ir::Op& call) const {
  if (!call.attributes.callee->native->lends_elements) return activity_.is_active(call);
  const Targets& object = points_to_.targets(call.operands.front());
  const Objects seen = call.attributes.callee->native->parameters.front().writes ? object.all() : object.attached;
  return shadowed_.intersects(seen) || activity_.is_any_active(seen);
}

bool Homes::needs_derivative(const ir::Op& op) const {
  if (op.attributes.kept != ir::Kept::No || (op.attributes.once && !op.is(Kind::OnUnwind))) return true;
  if (op.is(Kind::Local) || op.is(Kind::Allocate))
    return shadowed_.test(points_to_.made_by(op)) || op.attributes.persistent;
  if (op.is(Kind::Free)) return shadowed_.intersects(points_to_.objects(op.operands[0]));
  if (op.is(Kind::Custom) || inner_call(op) == ir::InnerCall::Pins) return true;
  if (ir::calls_body(op)) return is_active(module_.version(*op.attributes.callee));
  return (addresses_in(op) > 0 && touches_shadow(op, 0)) || (is_opaque_call(op) && is_active(op)) ||
         llvm::any_of(op.results, [&](const ir::Value* result) { return activity_.is_active(result); });
}

void Homes::find_active_functions() {
  active_.insert(&module_.entry());
  for (bool changed = true; std::exchange(changed, false);) {
    for (const ir::Function* function : llvm::reverse(functions_)) {
      if (is_active(*function)) continue;
      bool needs = llvm::any_of(function->body().yields, [&](const ir::Value* result) {
        return has_shadow_pointer(result) || activity_.is_active(result);
      });
      ir::walk_forward(function->body(), [&](const ir::Op& op) { needs = needs || needs_derivative(op); });
      if (needs) changed = active_.insert(function).second;
    }
  }
}

}  // namespace ebb::analysis
