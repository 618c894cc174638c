#include "analysis/memory/availability.h"
#include "transform/transpose/sweeps.h"

namespace ebb::transform {

using namespace ir;

namespace {

// Copies a pullback's closure, whose captures are restored or recomputed.
class ClosureInliner : public Cloner {
 public:
  ClosureInliner(Builder& builder, llvm::ArrayRef<Value*> captured, llvm::ArrayRef<Value*> values)
      : Cloner(builder), site_(builder.site) {
    bind(captured, values);
  }

 private:
  const Site* site_of(const Op& /*op*/) override { return site_; }
  const Site* site_;
};

// Whether the reverse of the loop does nothing when the adjoints of its results are zero.
bool is_driven_by_results(const Op& loop) {
  return !contains(loop.body(), [](const Op& op) {
    return is_linear(op) && !op.is_pure() && op.blocks.empty() && !op.is(Kind::Load) && !op.is(Kind::ShadowLocal);
  });
}

}  // namespace

void ReverseSweep::restore(llvm::ArrayRef<Residual> residuals) {
  for (const Residual& residual : residuals) restored_[residual.key] = residual.value;
}

Value* ReverseSweep::primal(const Value* value) {
  if (value->is_constant()) return const_cast<Value*>(value);
  if (Value* known = restored_.lookup(value); known != nullptr && b_.in_scope(known)) return known;
  if (const auto [known, block] = recomputed_.lookup(value);
      known != nullptr && block->depth <= b_.depth() && b_.level(block->depth).block == block)
    return known;
  const bool is_reversed_here =
      value->type.is_pointer() && root_of(const_cast<Value*>(value))->defined_by(Kind::ShadowLocal) != nullptr;
  if (analysis::is_joint(*value->block, context_.mode) && !is_reversed_here) return (*joint_)[value];

  const Op& op = *value->op;
  const Values operands =
      llvm::map_to_vector<4>(recomputed_from(op), [&](const Value* operand) { return primal(operand); });
  Value* again = op.is(Kind::Reloadable)
                     ? b_.load(value->type, operands[0], op.attributes, operands.size() > 1 ? operands[1] : nullptr)
                     : b_.make(op.kind, value->type, operands, op.attributes);
  if (again->name.empty() && !again->is_constant()) again->name = value->name;
  recomputed_[value] = {again, &b_.block()};
  return again;
}

// The result's shadow is read before anything else, as fused loops need it going forward.
void ReverseSweep::read_seeds(const Block& body, llvm::ArrayRef<Value*> parameters) {
  walk(body, [&](const Op& op) {
    const Value* shadow = op.is(Kind::Accumulate) ? op.operands[0] : nullptr;
    if (shadow == nullptr || shadow->op != nullptr || seeds_.contains(shadow)) return;
    seeds_[shadow] = b_.load(op.operands[1]->type, parameters[shadow->index]);
    seeds_[shadow]->name = "seed";
  });
}

Value* ReverseSweep::seed(const Op& accumulate) {
  Value* known = seeds_.lookup(accumulate.operands[0]);
  return known != nullptr ? known : b_.load(accumulate.operands[1]->type, primal(accumulate.operands[0]));
}

Value* ReverseSweep::adjoint(const Value* value) {
  Value* known = adjoints_.lookup(value);
  return known != nullptr && b_.in_scope(known) ? known : b_.zero(value->type);
}

Values ReverseSweep::adjoints(llvm::ArrayRef<Value*> values) {
  return llvm::map_to_vector<4>(values, [&](const Value* value) { return adjoint(value); });
}

void ReverseSweep::set_adjoints(llvm::ArrayRef<Value*> values, llvm::ArrayRef<Value*> adjoints) {
  for (auto [value, adjoint] : llvm::zip_equal(values, adjoints)) {
    adjoints_[value] = adjoint;
    if (adjoint->name.empty() && !adjoint->is_constant() && (adjoint->op == nullptr || !adjoint->op->blocks.empty()))
      adjoint->name = value->name;
  }
}

void ReverseSweep::add(const Value* value, Value* contribution) {
  if (value->is_constant()) return;
  Value* sum = b_.add(adjoint(value), contribution);
  adjoints_[value] = sum;
}

void ReverseSweep::declare_shadow(const Op& op) {
  Value* shadow = b_.append(Kind::Local, {kPointer}, {},
                            {.size = op.attributes.size, .alignment = op.attributes.alignment, .shadow = true})
                      ->result();
  shadow->name = op.result()->name;
  restored_[op.result()] = shadow;
  clear(shadow, b_.index(op.attributes.size));
}

void ReverseSweep::reverse(const Block& block, llvm::ArrayRef<Value*> seeds) {
  if (block.diverges()) return;
  for (const Op* op : block.ops)
    if (op->is(Kind::ShadowLocal) && !analysis::is_joint(block, context_.mode)) declare_shadow(*op);
  for (auto [yield, seed] : llvm::zip_equal(linear_part(block.yields), seeds)) add(yield, seed);
  for (const Op* op : llvm::reverse(block.ops)) {
    if (!context_.plan.needs_reversing(*op)) continue;
    b_.site = op->site;
    for (const Value* result : linear_part(op->results))
      if (Value* total = adjoint(result); total->name.empty() && !total->is_constant()) total->name = result->name;
    transpose(*op);
  }
}

void ReverseSweep::transpose(const Op& op) {
  if (op.attributes.fused) {
    if (op.attributes.deferred) joint_->fused(op);
    for (auto [value, found] : llvm::zip_equal(outer_linear_values(op), context_.fused_adjoints.lookup(&op)))
      add(value, found);
    return;
  }
  switch (op.kind) {
    case Kind::Load: return load(op);
    case Kind::Store: return store(op);
    // tangent:  *dp += dv
    // reverse:  dv += *dp
    case Kind::Accumulate: return add(op.operands[1], seed(op));
    case Kind::Copy: return copy(op);
    case Kind::Fill: return clear(primal(op.operands[0]), primal(op.operands[2]));
    // What is left belongs to no value, and the pool's buffers are kept zeroed.
    case Kind::ShadowAllocate:
      if (context_.on_tape.contains(op.result()) || op.attributes.clears_itself) return;
      return clear(primal(op.result()), primal(op.operands[0]));
    case Kind::ShadowLocal: return;
    case Kind::Recorded:
      if (op.attributes.callee != nullptr) return (void)b_.call(*op.attributes.callee, {primal(op.operands[0])});
      return (void)b_.call(Intrinsic::RunRecord, {primal(op.operands[0])});
    case Kind::Call: return call(op);
    case Kind::If: return branch(op);
    case Kind::Loop:
    case Kind::For: return loop(op);
    case Kind::Pullback: return pullback(op);
    default: return arithmetic(op);
  }
}

void ReverseSweep::arithmetic(const Op& op) {
  Value* d = adjoint(op.result());
  if (d->is_zero()) return;
  const auto operand = [&](unsigned i) { return op.operands[i]; };
  switch (op.kind) {
    case Kind::Add:
    case Kind::Sub: add(operand(0), d); return add(operand(1), op.is(Kind::Add) ? d : b_.neg(d));
    case Kind::Neg: return add(operand(0), b_.neg(d));
    case Kind::Cast: return add(operand(0), b_.cast(d, operand(0)->type));
    case Kind::Scale:
    case Kind::Quotient:
      return add(operand(0), b_.make(op.kind, d->type, {d, primal(operand(1))}, {.of_inner = op.attributes.of_inner}));
    case Kind::Select:
      add(operand(1), b_.make(Kind::Select, d->type, {primal(operand(0)), d, b_.zero(d->type)}, op.attributes));
      return add(operand(2), b_.select(primal(operand(0)), b_.zero(d->type), d));
    default: llvm::reportFatalInternalError("ebb: cannot transpose a linear " + name_of(op.kind));
  }
}

// tangent:  dv = *dp
// reverse:  *dp += dv
void ReverseSweep::load(const Op& op) {
  Value* d = adjoint(op.result());
  if (d->is_zero()) return;
  b_.when(op.operands.size() > 1 ? primal(op.operands[1]) : b_.boolean(true),
          [&] { b_.append(Kind::Accumulate, {}, {primal(op.operands[0]), d}, op.attributes); });
}

// tangent:  *dp = dv
// reverse:  dv += *dp;  *dp = 0
void ReverseSweep::store(const Op& op) {
  const Value* stored = op.operands[1];
  Value* shadow = primal(op.operands[0]);
  if (!stored->is_constant()) add(stored, b_.load(stored->type, shadow, op.attributes));
  b_.store(shadow, b_.zero(stored->type), op.attributes);
}

void ReverseSweep::clear(Value* shadow, Value* bytes) {
  b_.append(Kind::Fill, {}, {shadow, b_.zero(kInt), bytes}, {.shadow = true});
}

void ReverseSweep::copy(const Op& op) {
  const Layout& layout = *op.attributes.layout;
  const Values operands = llvm::map_to_vector<4>(op.operands, [&](const Value* operand) { return primal(operand); });
  for (const Layout::Run& run : layout.runs)
    b_.call({Intrinsic::PullCopy, {run.type, run.offset, run.count, layout.stride}}, operands);
}

void ReverseSweep::call(const Op& op) {
  if (op.attributes.shadow)
    return (void)b_.call(*op.attributes.callee,
                         llvm::map_to_vector<4>(op.operands, [&](const Value* operand) { return primal(operand); }));
  Values arguments{restored_.lookup(&op)};
  arguments.append(adjoints(linear_part(op.results)));
  const Values results = b_.call(*context_.sweeps_of(*op.attributes.callee).reverse, arguments, {.reversing = true});
  for (auto [tangent, contribution] : llvm::zip_equal(linear_part(op.operands), results)) add(tangent, contribution);
}

void ReverseSweep::pullback(const Op& op) {
  Value* d = adjoint(op.result());
  if (d->is_zero()) return;
  const Values captured = free_values(op.body());
  const Values values = llvm::map_to_vector<4>(captured, [&](const Value* value) { return primal(value); });
  const Values derivatives = ClosureInliner(b_, captured, values).clone_block(op.body(), {d});
  for (auto [tangent, contribution] : llvm::zip_equal(op.operands, derivatives)) add(tangent, contribution);
}

void ReverseSweep::branch(const Op& op) {
  const Values outer = outer_linear_values(op);
  const Values before = adjoints(outer);
  const Values seeds = adjoints(linear_part(op.results));
  const auto arm = [&](const Block& block) {
    set_adjoints(outer, before);
    if (const auto record = context_.records.find(&block); record != context_.records.end())
      restore(record->second.restore(b_, restored_.lookup(&block)));
    reverse(block, seeds);
    return adjoints(outer);
  };
  set_adjoints(outer, b_.branch(
                          primal(op.operands[0]), [&] { return arm(*op.blocks[0]); },
                          [&] { return arm(*op.blocks[1]); }, {.rare = op.attributes.rare}));
}

// The state is the adjoints of the carried values, then those of the outer ones.
Values ReverseSweep::iteration(const Op& op, llvm::ArrayRef<Value*> outer, llvm::ArrayRef<Value*> state) {
  const Values carried = linear_part(op.carried());
  for (auto [argument, value] : llvm::zip(state, carried)) argument->name = value->name;
  set_adjoints(outer, state.drop_front(carried.size()));
  reverse(op.body(), state.take_front(carried.size()));
  Values next = adjoints(carried);
  next.append(adjoints(outer));
  return next;
}

Values ReverseSweep::counted(const Op& op, const Range& range, llvm::ArrayRef<Value*> outer,
                             llvm::ArrayRef<Value*> state) {
  const Record record = context_.records.lookup(&op.body());
  Value* count = b_.trip_count(range.lower, range.upper);
  const auto body = [&](llvm::ArrayRef<Value*> given) {
    restored_[op.loop_index()] = given.front();
    given.front()->name = op.loop_index()->name;
    restore(record.read(b_, {range.tape, b_.sub(given.front(), range.lower), count}));
    return iteration(op, outer, given.drop_front());
  };
  return b_.counted(range.lower, range.upper, state, body,
                    {.descending = !op.attributes.descending,
                     .regroupable = true,
                     .reversing = true,
                     .team = op.attributes.team,
                     .parallel = op.attributes.parallel,
                     .adds_later = op.attributes.adds_later});
}

Values ReverseSweep::uncounted(const Op& op, Value* last_record, llvm::ArrayRef<Value*> outer,
                               llvm::ArrayRef<Value*> state) {
  const Record record = context_.records.lookup(&op.body());
  Values initial(state);
  initial.push_back(last_record);
  Values results = b_.loop(initial, [&](llvm::ArrayRef<Value*> given) {
    given.back()->name = "record";
    restore(record.restore(b_, given.back()));
    Value* previous = restored_.lookup(&op.body());
    Values yields{b_.cast(previous, kBool)};
    yields.append(iteration(op, outer, given.drop_back()));
    yields.push_back(previous);
    return yields;
  });
  results.pop_back();
  return results;
}

Values ReverseSweep::iterations(const Op& op, llvm::ArrayRef<Value*> outer, llvm::ArrayRef<Value*> state) {
  if (op.attributes.checkpointed) return checkpointed(op, outer, state);
  if (op.is(Kind::Loop)) return uncounted(op, restored_.lookup(&op), outer, state);
  return counted(op, {primal(op.operands[0]), primal(op.operands[1]), restored_.lookup(&op)}, outer, state);
}

void ReverseSweep::loop(const Op& op) {
  const Values outer = outer_linear_values(op);
  const Values seeds = adjoints(linear_part(op.results));
  Values state = seeds;
  state.append(adjoints(outer));
  // A search for a minimum, say, hands a zero to all of its candidates but one.
  Value* is_needed = b_.boolean(!context_.optimise || !is_driven_by_results(op));
  for (Value* seed : seeds) is_needed = b_.binary(Kind::Or, is_needed, b_.compare(Kind::Ne, seed, b_.zero(seed->type)));
  const Values results =
      b_.branch(is_needed, [&] { return iterations(op, outer, state); }, [&] { return state; }, {.shortcut = true});
  set_adjoints(outer, llvm::ArrayRef(results).drop_front(seeds.size()));
  for (auto [initial, contribution] : llvm::zip(linear_part(op.initial()), results)) add(initial, contribution);
}

}  // namespace ebb::transform
