#include "analysis/memory/mod_ref.h"

#include "analysis/call_graph.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

constexpr unsigned kSharedOthers = 1;
constexpr unsigned kFirstObject = 2;

}  // namespace

bool Contents::add(const Contents& more) {
  const bool grew = floats |= more.floats;
  return (others |= more.others) || grew;
}

bool Effects::add(const Effects& more) {
  bool grew = read.add(more.read);
  grew |= written.add(more.written);
  return (more.is_external && !std::exchange(is_external, true)) || grew;
}

ModRef::ModRef(ir::Module& module, const PointsTo& points_to)
    : module_(module), points_to_(points_to), escaped_(points_to.behind_globals() | points_to.kept_by_unseen_code()) {
  for (const ObjectId id : {kGlobals, kForeign}) escaped_.set(id);
  const std::vector<ir::Function*> functions = CallGraph(module).callees_first();
  for (const ir::Function* function : functions) summaries_[function];
  // Callees first, so that only a recursion needs more than one round.
  for (bool changed = true; std::exchange(changed, false);)
    for (const ir::Function* function : functions)
      changed |= summaries_[function].add(of(function->body())) && functions.size() > 1;
}

Effects ModRef::of(const ir::Block& block) const {
  Effects effects;
  if (block.diverges()) return effects;
  for (const ir::Op* op : block.ops) {
    effects.add(of(*op));
    if (op->is(Kind::If) || op->is_loop())
      for (const ir::Block* nested : op->blocks) effects.add(of(*nested));
  }
  return effects;
}

Contents ModRef::at(const ir::Op& access, unsigned operand) const {
  bool floats = true;
  bool others = true;
  if (const ir::Layout* layout = access.attributes.layout) {
    floats = !layout->runs.empty();
    others = !layout->is_dense();
  } else if (is_scalar_access(access) && !access.attributes.raw_bits) {
    floats = accessed_type(access).is_floating();
    others = !floats || access.attributes.punned;
  }
  const Objects objects = points_to_.objects(access.operands[operand]);
  return {floats ? objects : Objects(), others ? objects : Objects()};
}

Effects ModRef::of(const ir::Op& op) const {
  if (ir::calls_body(op)) {
    if (const auto known = summaries_.find(&module_.version(*op.attributes.callee)); known != summaries_.end())
      return known->second;
    // What only a cleanup or a pullback calls has not been analysed.
    Objects all;
    for (ObjectId id = 0; id < points_to_.all().size(); ++id) all.set(id);
    return {Contents::all_of(all), Contents::all_of(all), true};
  }
  if (is_opaque_call(op)) return op.is_pure() ? Effects() : of_opaque(op);
  Effects effects{.read = {}, .written = {}, .is_external = op.attributes.is_volatile};
  if (op.is(Kind::Load) || op.is(Kind::Copy)) effects.read = at(op, op.is(Kind::Copy) ? 1 : 0);
  if (written_address(op) != nullptr) effects.written = at(op);
  if (op.is(Kind::Local)) effects.written = Contents::all_of(points_to_.objects(op.result()));
  if (inner_call(op) == ir::InnerCall::Ends) effects.written = Contents::all_of(points_to_.inner_memory());
  return effects;
}

Effects ModRef::through(const ir::Op& call, unsigned argument) const {
  const ir::ParameterModRef& reach = call.attributes.callee->native->parameters[argument];
  const Objects objects = points_to_.reached(call, argument).all();
  const auto only_if = [&](bool holds) { return holds ? objects : Objects(); };
  return {{only_if(reach.reads_floats), objects}, {only_if(reach.writes_floats), only_if(reach.writes)}, true};
}

Effects ModRef::of_opaque(const ir::Op& call) const {
  const ir::Function& callee = *call.attributes.callee;
  Effects effects{.read = {}, .written = {}, .is_external = true};
  for (unsigned i = 0; i < call.operands.size(); ++i) effects.add(through(call, i));
  if (writes_of(call) != ir::Writes::Anything) return effects;
  Objects found = escaped_;
  // A function of this file names its statics, even if its body could not be read.
  found.set(kStatics);
  if (callee.native->holds_buffers) found.set(kPlain);
  effects.add({Contents::all_of(found), Contents::all_of(found)});
  return effects;
}

ModRef::Locations ModRef::locations(const Contents& contents) const {
  Locations found;
  for (const ObjectId id : contents.objects()) {
    if (id == kConstants) continue;
    found.set(kFirstObject + id);
    if (!points_to_[id].is_shared()) continue;
    if (contents.floats.test(id)) found.set(kSharedFloats);
    if (contents.others.test(id)) found.set(kSharedOthers);
  }
  return found;
}

}  // namespace ebb::analysis
