#include "analysis/memory/points_to.h"

#include "analysis/call_graph.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

Targets only(ObjectId id) {
  Targets targets;
  targets.attached.set(id);
  return targets;
}

constexpr std::array kOuterMemory{kPlain, kGlobals, kStatics};

Objects of_known_extent(Objects objects) {
  for (const ObjectId id : {kPlain, kGlobals, kStatics, kForeign, kConstants}) objects.reset(id);
  return objects;
}

}  // namespace

bool Targets::add(const Targets& other) {
  const bool grew = attached |= other.attached;
  return (detached |= other.detached) || grew;
}

PointsTo::PointsTo(ir::Module& module) : module_(module) {
  using enum Object::Kind;
  for (const Object::Kind kind : {Plain, Globals, Statics, Foreign}) {
    const ObjectId id = add_object({kind});
    contents_[id] = only(id);
  }
  contents_[add_object({Constants})] = only(kGlobals);
  contents_[kConstants].attached.set(kConstants);
  exposed_ = only(kPlain);
  seed_parameters();

  std::vector<ir::Function*> functions = CallGraph(module).callees_first();
  do {
    changed_ = false;
    loaded_.clear();
    // Arguments go down the calls, and results come up.
    std::ranges::reverse(functions);
    for (const ir::Function* function : functions)
      ir::walk_forward(function->body(), [&](const ir::Op& op) { visit(op); });
    for (const auto& [holders, stored] : std::exchange(stored_, {})) add_contents(stored, holders);
    for (const ObjectId holder : kOuterMemory) {
      Targets stored = contents_[holder];
      for (const ObjectId known : kOuterMemory) stored.attached.reset(known);
      changed_ |= in_outer_memory_.add(stored);
    }
  } while (changed_);
}

ObjectId PointsTo::add_object(Object object) {
  objects_.push_back(object);
  contents_.emplace_back();
  return objects_.size() - 1;
}

ObjectId PointsTo::allocated_by(const ir::Op& call, Object::Kind kind) {
  const auto [entry, is_new] = allocated_.try_emplace(&call, objects_.size());
  if (is_new) contents_[add_object({kind})] = only(entry->second);
  return entry->second;
}

void PointsTo::seed_parameters() {
  for (const auto [i, value] : llvm::enumerate(module_.entry().body().arguments)) {
    const ir::Parameter parameter = module_.parameters.empty() ? ir::Parameter() : module_.parameters[i];
    if (!value->type.is_pointer()) continue;
    if (parameter.role == ir::Role::Plain) {
      targets_[value] = only(kPlain);
      continue;
    }
    const ObjectId id = add_object({Object::Kind::Parameter, nullptr, parameter.role, value->index});
    targets_[value] = only(id);
    if (parameter.role == ir::Role::Constant) contents_[id] = only(kPlain);
    if (parameter.role != ir::Role::Active) continue;
    const ObjectId behind = add_object({Object::Kind::Behind, nullptr, parameter.role, value->index});
    contents_[behind] = only(behind);
    if (parameter.holds_borrowed) contents_[behind].attached.set(kPlain);
    contents_[id] = contents_[behind];
  }
}

const Targets& PointsTo::targets(const ir::Value* pointer) const {
  static const Targets kNone;
  const auto found = targets_.find(ir::root_of(const_cast<ir::Value*>(pointer)));
  return found != targets_.end() ? found->second : kNone;
}

Targets PointsTo::contents_of(const Objects& holders) const {
  if (const auto known = loaded_.find(holders); known != loaded_.end()) return known->second;
  Targets contents;
  for (const ObjectId holder : holders) contents.add(contents_[holder]);
  if (are_many(holders)) loaded_.emplace(holders, contents);
  return contents;
}

Targets PointsTo::loaded_from(const Targets& holders) const {
  Targets loaded = contents_of(holders.attached);
  if (!holders.detached.empty()) loaded.detached |= contents_of(holders.detached).all();
  for (const ObjectId holder : kOuterMemory) {
    if (holders.attached.test(holder)) loaded.add(in_outer_memory_);
    if (holders.detached.test(holder)) loaded.detached |= in_outer_memory_.all();
  }
  return loaded;
}

Targets PointsTo::closure(Targets targets) const {
  while (targets.add(loaded_from(targets))) {
  }
  return targets;
}

Objects PointsTo::behind_globals() const { return of_known_extent(closure(only(kGlobals)).attached | lent_.attached); }

// A static whose address, or whose storage, may have reached another file counts as a global.
Objects PointsTo::behind_visible_globals() const {
  Objects found = contents_[kGlobals].attached | contents_[kPlain].attached;
  for (bool grew = true; std::exchange(grew, false);)
    for (const ObjectId holder : Objects(found)) grew |= found |= contents_[holder].attached;
  return of_known_extent(found | lent_.attached);
}

Objects PointsTo::kept_by_unseen_code() const { return of_known_extent(kept_.all()); }

Targets PointsTo::reached(const ir::Op& call, unsigned argument) const {
  const Targets& direct = targets(call.operands[argument]);
  const ir::ParameterModRef& reach = call.attributes.callee->native->parameters[argument];
  Targets found = reach.pointers && !reach.is_text ? closure(direct) : direct;
  // A string or a stream owns all that it points to.
  if (reach.is_text) found.attached.set(kForeign);
  if (reach.handled != ir::Handled::Nothing) found.add(lent_);
  if (reach.handled != ir::Handled::Anything) return found;
  found.add(exposed_);
  for (const auto [id, object] : llvm::enumerate(objects_))
    if (object.is_shared()) found.attached.set(id);
  return found;
}

void PointsTo::flow(const Targets& from, const ir::Value* to) {
  if (!to->type.is_pointer()) return;
  const Targets copy = from;  // NOLINT(*-unnecessary-copy-initialization): the map may move its entries.
  changed_ |= targets_[to].add(copy);
}

void PointsTo::flow_into(const Targets& from, const Objects& holders) {
  if (from.attached.empty() && from.detached.empty()) return;
  if (are_many(holders)) return (void)stored_[holders].add(from);
  add_contents(from, holders);
}

void PointsTo::add_contents(const Targets& from, const Objects& holders) {
  for (const ObjectId holder : holders)
    if (holder != kConstants) changed_ |= contents_[holder].add(from);
}

void PointsTo::visit(const ir::Op& op) {
  ir::for_each_passed(module_, op, [&](const ir::Value* from, const ir::Value* to) { flow(targets(from), to); });
  if (inner_call(op) != ir::InnerCall::None) visit_inner(op);
  switch (op.kind) {
    case Kind::Local:
    case Kind::Allocate:
      if (!targets_.contains(op.result())) flow(only(add_object({Object::Kind::Own, &op})), op.result());
      break;
    case Kind::Address: {
      const ir::Global* global = op.attributes.global;
      // A function is no object.
      if (global != nullptr)
        flow(only(global->constant ? kConstants : global->visible_elsewhere ? kGlobals : kStatics), op.result());
      break;
    }
    case Kind::Detach: flow({{}, objects(op.operands[0])}, op.result()); break;
    case Kind::Cast:
    case Kind::Bitcast:
      changed_ |= exposed_.add(targets(op.operands[0]));
      flow(exposed_, op.result());
      break;
    case Kind::Load:
      if (op.result()->type.is_pointer() || op.attributes.raw_bits) {
        const Targets loaded = loaded_from(targets(op.operands[0]));
        if (op.attributes.raw_bits) changed_ |= exposed_.add(loaded);
        flow(loaded, op.result());
      }
      break;
    case Kind::Store:
      flow_into(op.attributes.raw_bits ? exposed_ : targets(op.operands[1]), objects(op.operands[0]));
      break;
    case Kind::Copy:
      if (op.attributes.layout == nullptr || op.attributes.layout->holds_pointers)
        flow_into(loaded_from({objects(op.operands[1]), {}}), objects(op.operands[0]));
      break;
    case Kind::Call:
      if (!is_opaque_call(op)) break;
      for (const auto [operand, reach] : llvm::zip(op.operands, op.attributes.callee->native->parameters))
        if (reach.lent) changed_ |= lent_.add(targets(operand));
      is_tracked_call(op) ? visit_tracked(op) : visit_opaque(op);
      break;
    default: break;
  }
}

// Cells are of no known extent.
void PointsTo::visit_inner(const ir::Op& call) {
  const ir::Native& native = *call.attributes.callee->native;
  for (const auto [operand, reach] : llvm::zip(call.operands, native.parameters))
    if (reach.kept) changed_ |= inner_shadows_.add(reach.pointers ? loaded_from(targets(operand)) : targets(operand));
  if (native.inner == ir::InnerCall::Allocates) inner_memory_ |= objects(call.result());
  if (call.results.empty() || (native.inner != ir::InnerCall::Finds && native.inner != ir::InnerCall::FindsCell))
    return;
  flow(inner_shadows_, call.result());
  if (native.inner == ir::InnerCall::Finds) return;
  flow(only(kForeign), call.result());
  inner_memory_.set(kForeign);
}

// The elements of a whole value count as part of its object. What a rule gives owns its floating values.
void PointsTo::visit_tracked(const ir::Op& call) {
  for (const ir::Value* result : call.results)
    if (result->type.is_pointer()) flow(targets(call.operands.front()), result);
  const std::vector<ir::ParameterModRef>& parameters = call.attributes.callee->native->parameters;
  if (llvm::none_of(parameters, [](const ir::ParameterModRef& reach) { return reach.writes && reach.pointers; }))
    return;

  const Targets returned = only(allocated_by(call, Object::Kind::Returned));
  Targets given = returned;
  Objects changed;
  for (const auto [i, reach] : llvm::enumerate(parameters)) {
    if (reach.declared || !reach.reads_floats) given.add(reached(call, i));
    if (!reach.writes || !reach.pointers) continue;
    if (reach.constructs)
      flow_into(returned, objects(call.operands[i]));
    else
      changed |= reached(call, i).all();
  }
  flow_into(given, changed);
}

// It may move pointers about among all that it is handed, and add pointers to memory of its own.
void PointsTo::visit_opaque(const ir::Op& call) {
  const ir::Native& native = *call.attributes.callee->native;
  const ir::Origin origin = origin_of(*call.attributes.callee);
  const ir::Refusal* refusal = call.attributes.callee->refusal();
  const auto hides_nothing = [](const ir::ParameterModRef& reach) {
    return reach.writes_floats || !reach.writes || !reach.pointers;
  };
  const bool is_apart = refusal != nullptr && refusal->at_run_time && llvm::all_of(native.parameters, hides_nothing);
  Targets handed = only(is_apart ? allocated_by(call, Object::Kind::Hidden) : kForeign);
  Objects changed;
  for (const auto [i, reach] : llvm::enumerate(native.parameters)) {
    const Targets seen = reached(call, i);
    const bool is_new_object = i == 0 && reach.constructs;
    if (!call.results.empty() || (!is_new_object && (reach.pointers || reach.reads_floats))) handed.add(seen);
    if (reach.writes && reach.pointers) changed |= seen.all();
    // A constructor may register its object, but the place for a result has no lasting address.
    if (reach.writes && !native.pure && origin != ir::Origin::Summarised && !reach.is_result)
      changed_ |= kept_.add(seen);
  }
  // Strings and streams copy what they are given. One in outer memory counts as having its characters there.
  if (native.handles_text) {
    for (const ObjectId holder : kOuterMemory) changed.reset(holder);
    flow_into(only(kForeign), changed);
    changed.clear();
  }
  if (origin == ir::Origin::Exported) changed.set(kGlobals);
  flow_into(handed, changed);
  if (origin != ir::Origin::Summarised || call.operands.empty()) handed.attached.set(kGlobals);
  for (const ir::Value* result : call.results) flow(handed, result);
}

}  // namespace ebb::analysis
