#include "analysis/loops/fusion.h"

#include "ir/builder.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace ebb::analysis {
namespace {

using namespace ir;

// Each candidate is checked against all that follows it, so a function with very many is left partly unfused.
constexpr unsigned kMostCandidatesInBlock = 48;

// A failure to allocate is not the function's own exception.
bool may_throw_own(Module& module, const Op& op, llvm::SmallPtrSetImpl<const Function*>& seen) {
  if (!op.is(Kind::Call) || !op.may_throw()) return false;
  const Function& callee = *op.attributes.callee;
  if (!callee.has_body())
    return !callee.native->never_returns || (!callee.parameters.empty() && !callee.native->reports_exhaustion);
  return seen.insert(&callee).second &&
         contains(module.version(callee).body(), [&](const Op& nested) { return may_throw_own(module, nested, seen); });
}

bool encloses(const Block& block, const Op& op) {
  const Block* inner = op.parent;
  while (inner->depth > block.depth) inner = inner->parent->parent;
  return inner == &block;
}

}  // namespace

FusionPlan::FusionPlan(Module& module, const ModRef& mod_ref, const Activity& activity)
    : module_(module),
      mod_ref_(mod_ref),
      points_to_(mod_ref.points_to()),
      activity_(activity),
      uses_(module.entry().body()),
      aliasing_(module.entry().body()) {
  const Block& body = module.entry().body();
  const auto result_uses = uses_.of(body.arguments.front());
  const Op* store = result_uses.size() == 1 ? result_uses.front().op : nullptr;
  if (store == nullptr || !store->is(Kind::Store) || store->parent != &body || !activity.is_active(store->operands[1]))
    return;
  result_store_ = store;
  const auto number = [&](const auto& self, const Block& block) -> void {
    for (const Op* op : block.ops) {
      const unsigned begin = order_.size();
      order_.push_back(op);
      if (op->is(Kind::If) || op->is_loop())
        for (const Block* nested : op->blocks) self(self, *nested);
      spans_[op] = {begin, order_.size()};
    }
  };
  number(number, body);
  plan(body);
}

const Fusion* FusionPlan::find(const Op& op) const {
  const auto found = fused_.find(&op);
  return found != fused_.end() ? &found->second : nullptr;
}

// Last first, as a sum may go on in a later loop.
void FusionPlan::plan(const Block& block) {
  unsigned candidates = 0;
  for (const Op* op : llvm::reverse(block.ops)) {
    const auto is_active = [&](const Value* result) { return activity_.is_active(result); };
    if (!(op->is(Kind::If) || op->is_loop()) || llvm::none_of(op->results, is_active)) continue;
    // Outside a loop, a small branch has no tape to save.
    if (op->is(Kind::If) && scope_of(*op) == nullptr &&
        !is_or_contains(*op, [](const Op& nested) { return nested.is_loop(); }))
      continue;
    if (++candidates > kMostCandidatesInBlock) return;
    Fusion fusion;
    const llvm::StringRef obstacle = examine(*op, fusion);
    if (op->is_loop())
      module_.program().remark(
          *op, !obstacle.empty() ? "its sweeps are not fused: " + obstacle
               : fusion.deferred
                   ? llvm::Twine("it needs no tape: it runs again in the reverse sweep, and is reversed as it goes")
                   : llvm::Twine("it needs no tape: each iteration is reversed as soon as it ends"));
    if (!obstacle.empty()) continue;
    fused_[op] = std::move(fusion);
    for (const Block* nested : op->blocks) plan(*nested);
  }
}

llvm::StringRef FusionPlan::examine(const Op& op, Fusion& fusion) {
  if (!find_sums(op, fusion)) return "it carries an active value that is not a plain sum";
  if (!has_private_memory(op, fusion)) return "it changes active memory that outlives an iteration";
  if (is_overwritten_later(op, false)) return "what it reads is overwritten later";
  llvm::SetVector<const Value*> slice;
  const bool is_linear = llvm::all_of(op.results, [&](const Value* result) {
    return !activity_.is_active(result) || reaches_result_linearly(result, op, slice);
  });
  // An exception must find the caller's shadows as they were.
  fusion.deferred = !is_linear || may_throw_from(op);
  if (!fusion.deferred || can_defer(op)) return {};
  return is_linear ? "the function may still throw" : "its sum does not reach the result linearly";
}

// The innermost fused loop round the operation: all is settled by the end of its iteration.
const Op* FusionPlan::scope_of(const Op& op) const {
  const Op* enclosing = op.parent->parent;
  while (enclosing != nullptr && !enclosing->is_loop()) enclosing = enclosing->parent->parent;
  return enclosing;
}

bool FusionPlan::is_active(const Uses::Use& use) const {
  const Op* op = use.op;
  if (op == nullptr || calls_body(*op) || op->is(Kind::Store))
    return op == nullptr || !op->is(Kind::Store) || activity_.is_any_active(points_to_.objects(op->operands[0]));
  if (op->is(Kind::Call)) return activity_.is_active(*op);
  if (op->is(Kind::Custom)) return use.block == nullptr && use.index > 0 && activity_.is_active(op->result());
  if (op->is(Kind::Detach) || op->results.empty()) return false;
  const std::size_t passed = use.block != nullptr ? use.block->yields.size() : op->operands.size();
  const std::size_t position = use.index + op->results.size() - passed;
  return activity_.is_active(op->is_loop() ? op->carried()[position] : op->results[op->is(Kind::If) ? position : 0]);
}

bool FusionPlan::find_sums(const Op& op, Fusion& fusion) const {
  const auto counts = [&](const Uses::Use& use) { return is_active(use); };
  for (const auto [i, result] : llvm::enumerate(op.results)) {
    Value* start = op.is_loop() ? op.carried()[i] : likely_start(op, i);
    const bool is_sum = activity_.is_active(result) && is_running_sum(op, i, start, uses_, counts);
    if (op.is_loop() && activity_.is_active(start) && !is_sum) return false;
    // A pointer that leaves may take an object, and so a tangent, with it.
    if (result->type.is_pointer() && activity_.is_any_active(points_to_.objects(result))) return false;
    // Two sums of a branch that start from one value could not each take it for their own.
    if (is_sum && op.is(Kind::If) && llvm::is_contained(fusion.starts, start)) return false;
    fusion.starts.push_back(!is_sum ? nullptr : op.is_loop() ? op.initial()[i] : start);
  }
  return true;
}

FusionPlan::Footprint FusionPlan::footprint_of(const Op& op) const {
  const auto [begin, end] = spans_.lookup(&op);
  Footprint footprint{llvm::ArrayRef(order_).slice(begin, end - begin), {}};
  llvm::SmallPtrSet<const Function*, 8> seen;
  for (std::size_t i = 0; i < footprint.ops.size(); ++i) {
    const Op& call = *footprint.ops[i];
    if (calls_body(call) && seen.insert(call.attributes.callee).second)
      walk_forward(module_.version(*call.attributes.callee).body(),
                   [&](const Op& inner) { footprint.ops.push_back(&inner); });
  }
  Targets known;
  for (const ObjectId id : {kPlain, kGlobals, kStatics, kForeign}) known.attached.set(id);
  for (const Value* operand : op.operands) known.add(points_to_.targets(operand));
  for (const Block* block : op.blocks)
    for (const Value* value : free_values(*block)) known.add(points_to_.targets(value));
  footprint.outside = points_to_.closure(known).all();
  return footprint;
}

bool FusionPlan::has_private_memory(const Op& op, Fusion& fusion) const {
  const auto is_involved = [&](const Value* value) {
    return activity_.is_active(value) || activity_.is_any_active(points_to_.closure(points_to_.targets(value)).all());
  };
  const Footprint footprint = footprint_of(op);
  llvm::SmallPtrSet<const Value*, 8> seen;
  for (const Op* nested : footprint.ops) {
    if (has_effects(*nested) && !calls_body(*nested) &&
        (activity_.is_active(*nested) || llvm::any_of(nested->operands, is_involved) ||
         llvm::any_of(nested->results, is_involved)))
      return false;
    if ((nested->is(Kind::Copy) && nested->attributes.layout == nullptr) || inner_call(*nested) != InnerCall::None)
      return false;
    Value* address = written_address(*nested);
    Value* root = address != nullptr ? root_of(address) : nullptr;
    if (root == nullptr || !seen.insert(root).second || !points_to_.objects(root).intersects(footprint.outside))
      continue;
    const bool is_older = op.is_loop() && spans_.contains(nested) && !op.body().encloses(root);
    const Scratch scratch = is_older ? as_scratch(root, op, aliasing_, uses_) : Scratch::No;
    if ((scratch == Scratch::Written || scratch == Scratch::Zeroed) && is_scratch_throughout(root, op)) {
      fusion.scratch.push_back(root);
      if (scratch == Scratch::Zeroed) fusion.zeroed.push_back(root);
    } else if (activity_.is_any_active(points_to_.objects(root))) {
      return false;
    }
  }
  return true;
}

bool FusionPlan::is_scratch_throughout(Value* root, const Op& loop) const {
  const Op* scope = scope_of(loop);
  return scope == nullptr || is_within(*root->op, *scope) || llvm::is_contained(find(*scope)->scratch, root);
}

// With `any_load`, whether anything that the operation reads is; otherwise, anything active.
bool FusionPlan::is_overwritten_later(const Op& op, bool any_load) const {
  const Footprint footprint = footprint_of(op);
  Contents read;
  for (const Op* nested : footprint.ops)
    if (nested->is(Kind::Copy) || (nested->is(Kind::Load) && (any_load || activity_.is_active(nested->result()))))
      read.add(mod_ref_.of(*nested).read);
  const ModRef::Locations locations =
      mod_ref_.locations({read.floats & footprint.outside, read.others & footprint.outside});

  const Op* scope = scope_of(op);
  const unsigned end = spans_.lookup(&op).second;
  const unsigned last = scope != nullptr ? spans_.lookup(scope).second : order_.size();
  return llvm::any_of(llvm::ArrayRef(order_).slice(end, last - end), [&](const Op* later) {
    // A joint block frees its memory after its reverse.
    if (later->parent->diverges() || (later->is(Kind::Free) && encloses(*later->parent, op))) return false;
    Contents written = mod_ref_.of(*later).written;
    // Only a write that has a reverse of its own can come out of order with this one's.
    for (const ObjectId id : any_load ? Objects() : written.objects()) {
      if (activity_.is_active(id)) continue;
      written.floats.reset(id);
      written.others.reset(id);
    }
    return mod_ref_.locations(written).intersects(locations);
  });
}

// A loop that is run again has already shown that it does not throw.
bool FusionPlan::may_throw_from(const Op& op) const {
  for (const Op* scope = scope_of(op); scope != nullptr; scope = scope_of(*scope))
    if (find(*scope)->deferred) return false;
  llvm::SmallPtrSet<const Function*, 8> seen;
  return llvm::any_of(llvm::ArrayRef(order_).drop_front(spans_.lookup(&op).first),
                      [&](const Op* later) { return may_throw_own(module_, *later, seen); });
}

// Running it again must have no effect and give the same path. It pays only where there would be tapes within tapes.
bool FusionPlan::can_defer(const Op& loop) const {
  Fusion memory;
  if (!loop.is(Kind::For) || scope_of(loop) != nullptr || !has_private_memory(loop, memory) ||
      is_overwritten_later(loop, true))
    return false;
  const auto is_repeatable = [&](const Op* op) {
    if (op->parent->diverges()) return true;
    if (Value* address = written_address(*op)) {
      Value* root = root_of(address);
      return llvm::is_contained(memory.scratch, root) ||
             (is_identified(root) && !root->op->is(Kind::Address) && is_within(*root->op, loop));
    }
    // A decision on floating values is never made twice, unless it only chooses between such values.
    const auto only_selects = [](const Uses::Use& use) { return use.op->is(Kind::Select); };
    if (op->is_pure() && !op->operands.empty() && op->operands[0]->type.is_floating() &&
        !op->result()->type.is_floating())
      return op->result()->type.is_bool() && llvm::all_of(uses_.of(op->result()), only_selects);
    return op->is_pure() || (!op->is(Kind::Call) && !op->attributes.is_volatile);
  };
  const auto [begin, end] = spans_.lookup(&loop);
  return contains(loop.body(), [](const Op& op) { return op.is_loop(); }) &&
         llvm::all_of(llvm::ArrayRef(order_).slice(begin, end - begin), is_repeatable);
}

const Value* FusionPlan::continued_by(const Uses::Use& use, const Value* value) const {
  const Op* user = use.op;
  if (user == nullptr || (use.block != nullptr && use.block == value->block)) return nullptr;
  const bool is_direct = user->parent == value->block && use.block == nullptr;
  while (user->parent != value->block) user = user->parent->parent;
  const Fusion* fusion = find(*user);
  if (fusion == nullptr || is_direct != user->is_loop()) return nullptr;
  const std::size_t i = is_direct ? use.index + user->results.size() - user->operands.size()
                                  : llvm::find(fusion->starts, value) - fusion->starts.begin();
  return i < fusion->starts.size() && fusion->starts[i] == value ? user->results[i] : nullptr;
}

bool FusionPlan::reaches_result_linearly(const Value* value, const Op& origin, llvm::SetVector<const Value*>& slice) {
  if (!slice.insert(value)) return true;
  return llvm::all_of(uses_.of(value), [&](const Uses::Use& use) {
    if (!is_active(use) || use.op == result_store_ || use.block == origin.parent) return true;
    if (const Value* continued = continued_by(use, value)) return reaches_result_linearly(continued, origin, slice);
    const Op& op = *use.op;
    if (use.block != nullptr || op.parent != origin.parent) return false;
    const auto is_known = [&](unsigned i) { return is_computable_before(op.operands[i], origin); };
    const bool is_linear = op.is(Kind::Add) || op.is(Kind::Sub) || op.is(Kind::Neg) || op.is(Kind::Cast) ||
                           (op.is(Kind::Mul) && is_known(1 - use.index)) ||
                           (op.is(Kind::Div) && use.index == 0 && is_known(1)) || (op.is(Kind::Select) && is_known(0));
    return is_linear && reaches_result_linearly(op.result(), origin, slice);
  });
}

bool FusionPlan::is_computable_before(const Value* value, const Op& op, unsigned budget) {
  const Op* source = value->op;
  if (source == nullptr || spans_.lookup(source).second <= spans_.lookup(&op).first) return true;
  if (budget == 0 || source == &op) return false;
  const auto is_known = [&](const Value* operand) { return is_computable_before(operand, op, budget - 1); };
  if (source->is(Kind::Custom)) return is_known(source->operands[0]);
  if (source->is(Kind::Load)) {
    const auto first = llvm::find(op.parent->ops, &op);
    const auto clobbers = [&](const Op* between) { return aliasing_.may_clobber(*between, *source); };
    if (source->attributes.is_volatile || !is_dereferenceable(source->operands[0], value->type.size()) ||
        std::any_of(first, std::find(first, op.parent->ops.end(), source), clobbers))
      return false;
  } else if (!source->is_pure() || may_trap(*source)) {
    return false;
  }
  return llvm::all_of(source->operands, is_known);
}

}  // namespace ebb::analysis
