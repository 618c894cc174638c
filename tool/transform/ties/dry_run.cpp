#include "transform/ties/dry_run.h"

#include <cmath>

#include "analysis/ties/control.h"
#include "ir/polynomial.h"
#include "llvm/ADT/Sequence.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::has_counter;

constexpr std::size_t kMostInlinedOps = 1500;
// For a loop that only floating values end. The test may be all that keeps it from running for ever.
constexpr std::int64_t kMostSteps = 4096;
constexpr double kNudge = 1e-3;
constexpr int kRoundings = 64;
constexpr int kLargestConverted = 1 << 30;

// What has been added to `start`, if `sum` is that and one term.
Value* added_to(const Value* start, const Value* sum) {
  const Op* op = sum->op;
  if (op == nullptr || !(op->is(Kind::Add) || op->is(Kind::Sub))) return nullptr;
  if (op->operands[0] == start) return op->operands[1];
  return op->is(Kind::Add) && op->operands[1] == start ? op->operands[0] : nullptr;
}

}  // namespace

Value* new_variable(Builder& builder, Type type) {
  Value* local = builder.local(type.size(), type.size());
  builder.store(local, builder.zero(type));
  return local;
}

Value* Excerpt::copy_of(const Value* value) {
  if (!is_bound(value)) take_in(value);
  return (*this)[value];
}

Values Excerpt::copies_of(llvm::ArrayRef<Value*> values) {
  return llvm::map_to_vector<4>(values, [&](const Value* value) { return copy_of(value); });
}

void Excerpt::force(const Value* outcome, Value* copy) {
  forced_.insert(outcome->op);
  bind(outcome, copy);
}

Values Excerpt::run(const Block& block, llvm::ArrayRef<Value*> arguments) {
  copies_of(free_values(block));
  return clone_block(block, arguments);
}

void Excerpt::run(const Op& op) {
  copies_of(op.operands);
  for (const Block* block : op.blocks) copies_of(free_values(*block));
  b_.site = op.site;
  visit(op);
}

void Excerpt::visit(const Op& op) {
  if (!forced_.contains(&op)) copy(op);
}

void DryRun::probe(const analysis::Probes& probes) {
  spared_ = copies_of(probes.spared.getArrayRef());
  probes_ = &probes;
}

Value* DryRun::nudged_at(Value* pointer, Value* value) {
  Value* moved = nudged(value);
  for (Value* spared : spared_) moved = b_.select(b_.compare(Kind::Eq, pointer, spared), value, moved);
  return moved;
}

void DryRun::take_in(const Value* value) {
  const auto is_probe = [&](const Value* source) { return probes_->includes(source); };
  if (probes_ != nullptr && !is_probe(value) && analysis::is_recomputed(value) && analysis::depends(value, is_probe))
    return run(*value->op);
  Excerpt::take_in(value);
  if (probes_ == nullptr || !is_probe(value)) return;
  const Op* load = value->defined_by(Kind::Load);
  Value* copy = (*this)[value];
  bind(value, load != nullptr ? nudged_at(copy_of(load->operands[0]), copy) : nudged(copy));
}

// ---- Control ----

void DryRun::fail(const Op& op) {
  ok_ = b_.boolean(false);
  for (const Value* result : op.results) bind(result, b_.zero(result->type));
}

Values DryRun::branch(Value* condition, Builder::Arm yes, Builder::Arm no) {
  Value* before = ok_;
  const auto arm = [&](Builder::Arm build) {
    ok_ = before;
    Values yields = build();
    yields.push_back(ok_);
    return yields;
  };
  Values results = b_.branch(condition, [&] { return arm(yes); }, [&] { return arm(no); });
  ok_ = results.pop_back_val();
  return results;
}

Values DryRun::loop(const Op& op, Values initial) {
  initial.append({b_.index(0), ok_});
  const auto body = [&](llvm::ArrayRef<Value*> given) {
    ok_ = given.back();
    Values yields = clone_block(op.body(), given.drop_back(2));
    Value* steps = b_.add(given[given.size() - 2], b_.index(1));
    if (op.is(Kind::Loop) && !has_counter(op)) require(b_.compare(Kind::Lt, steps, b_.index(kMostSteps)));
    if (op.is(Kind::Loop)) yields.front() = b_.binary(Kind::And, yields.front(), ok_);
    yields.append({steps, ok_});
    return yields;
  };
  Value* lower = op.is(Kind::For) ? (*this)[op.operands[0]] : nullptr;
  Values results = lower == nullptr ? b_.loop(initial, body)
                                    : b_.counted(lower, b_.select(ok_, (*this)[op.operands[1]], lower), initial, body,
                                                 {.descending = op.attributes.descending});
  ok_ = results.pop_back_val();
  results.pop_back();
  return results;
}

void DryRun::leave(const Block& block) {
  const Op& owner = *block.parent;
  const Values yields = copies_of(block.yields);
  if (!owner.is(Kind::Loop)) return owner.is(Kind::If) ? bind(owner.results, yields) : fail(owner);
  // In the iterations that are left, the comparison is made as it is written.
  forced_.remove_if([&](const Op* comparison) { return block.encloses(comparison->result()); });
  copies_of(free_values(block));
  Values next(llvm::drop_begin(yields));
  bind(owner.results, branch(yields.front(), [&] { return loop(owner, next); }, [&] { return next; }));
}

void DryRun::call(const Op& op) {
  const Function& version = module_.version(*op.attributes.callee);
  inlined_ += size_of(version.body());
  if (inlined_ > kMostInlinedOps || !callers_.insert(&version).second) return fail(op);
  bind(op.results, clone_block(version.body(), (*this)[op.operands]));
  callers_.erase(&version);
}

void DryRun::copy(const Op& op) {
  if (ok_->is_zero()) return fail(op);
  const Values operands = (*this)[op.operands];
  switch (op.kind) {
    case Kind::If:
      return bind(
          op.results,
          branch(operands[0], [&] { return clone_block(*op.blocks[0]); }, [&] { return clone_block(*op.blocks[1]); }));
    case Kind::For:
    case Kind::Loop: return op.attributes.team ? fail(op) : bind(op.results, loop(op, (*this)[op.initial()]));
    case Kind::OnUnwind: return bind(op.result(), b_.boolean(false));
    case Kind::Dismiss: return;
    case Kind::Custom: require_finite_slopes(op); [[fallthrough]];
    case Kind::Lost: return bind(op.result(), operands[0]);
    case Kind::Load:
    case Kind::Store: {
      if (op.attributes.is_volatile || op.attributes.tape) return fail(op);
      const Type type = accessed_type(op);
      if (passes_over_flags_ && op.is(Kind::Store) && !type.is_floating() && !sizes_.contains(root_of(operands[0])))
        return type.is_pointer() ? fail(op) : void();
      Value* is_safe = is_within_object(op.operands[0], operands[0], b_.index(type.size()));
      Value* condition = op.is(Kind::Load) && operands.size() > 1 ? operands[1] : b_.boolean(true);
      require(b_.binary(Kind::Or, is_safe, b_.logical_not(condition)));
      if (const Cell* cell = cell_of(op))
        return use_cell(*cell, op, held_at(type, op.operands[0], operands[0], {.punned = op.attributes.punned}, ok_));
      if (op.is(Kind::Store)) return write(op.operands[0], operands[0], operands[1], op.attributes);
      return bind(op.result(),
                  read(type, op.operands[0], operands[0], op.attributes, b_.binary(Kind::And, ok_, condition)));
    }
    case Kind::Copy:
    case Kind::Fill: return move(op);
    case Kind::Local:
    case Kind::Allocate: {
      if (stores_ != Stores::Recorded) return fail(op);
      Value* bytes = op.is(Kind::Local) ? b_.index(op.attributes.size) : operands[0];
      Value* made = b_.call(Intrinsic::TrialAllocate, {b_.select(ok_, bytes, b_.index(0))});
      sizes_[made] = bytes;
      return bind(op.result(), made);
    }
    case Kind::Free: return stores_ == Stores::Recorded ? void() : fail(op);
    default: break;
  }
  if (calls_body(op)) return call(op);
  if (op.is(Kind::Address)) return Excerpt::copy(op);
  op.is_pure() && !op.may_throw() ? arithmetic(op) : fail(op);
}

// ---- Numbers ----

Value* DryRun::magnitude(Value* value) {
  return b_.select(b_.make(Kind::Lt, kBool, {value, b_.zero(value->type)}, {.settled = true}), b_.neg(value), value);
}

Value* DryRun::nudged(Value* value) {
  Value* is_zero = b_.make(Kind::Eq, kBool, {value, b_.zero(value->type)}, {.settled = true});
  Value* size = b_.select(is_zero, b_.number(value->type, 1), magnitude(value));
  return b_.add(value, b_.mul(size, b_.floating(value->type, llvm::APFloat(kNudge))));
}

Value* DryRun::is_finite(Value* value) {
  return b_.make(Kind::Eq, kBool, {b_.sub(value, value), b_.zero(value->type)}, {.settled = true});
}

Value* DryRun::agree(Value* a, Value* b) {
  const Type type = a->type;
  if (a == b || !type.is_floating()) return a == b ? b_.boolean(true) : b_.compare(Kind::Eq, a, b);
  // This leaves a running sum with no other use, so that its loop can still be fused and vectorised.
  for (const auto& [sum, start] : {std::pair(a, b), std::pair(b, a)})
    if (Value* term = added_to(start, sum)) return b_.make(Kind::Eq, kBool, {term, b_.zero(type)}, {.settled = true});
  // A sum is rounded at the size of its terms.
  Value* size = b_.add(magnitude(a), magnitude(b));
  for (const Value* side : {a, b})
    if (side->defined_by(Kind::Add) != nullptr || side->defined_by(Kind::Sub) != nullptr)
      size = b_.add(size, magnitude(side->op->operands[0]));
  const auto precision = static_cast<int>(llvm::APFloat::semanticsPrecision(type.semantics()));
  Value* margin = b_.mul(size, b_.floating(type, llvm::APFloat(std::ldexp(kRoundings, -precision))));
  return b_.binary(Kind::Or, b_.make(Kind::Eq, kBool, {a, b}, {.settled = true}),
                   b_.make(Kind::Lt, kBool, {magnitude(b_.sub(a, b)), margin}, {.settled = true}));
}

void DryRun::require_finite_slopes(const Op& rule) {
  // At the origin, polar coordinates have slopes only by convention.
  if (analysis::applied_by(&rule).is_length && analysis::inputs_of(rule).size() > 1) {
    Value* length = copy_of(rule.operands[0]);
    require(b_.make(Kind::Ne, kBool, {length, b_.zero(length->type)}, {.settled = true}));
  }
  const Block& closure = rule.body();
  const auto is_active = [&](std::size_t input) { return activity_.is_varied(rule.operands[1 + input]); };
  Values seeds;
  for (const auto [i, argument] : llvm::enumerate(closure.arguments))
    seeds.push_back(b_.number(argument->type, !rule.attributes.differential || is_active(i) ? 1 : 0));
  for (const auto [i, slope] : llvm::enumerate(run(closure, seeds)))
    if (rule.attributes.differential || is_active(i)) require(is_finite(slope));
}

void DryRun::arithmetic(const Op& op) {
  const Type type = op.result()->type;
  if (op.is(Kind::Cast) && may_trap(op)) {
    Value* converted = (*this)[op.operands[0]];
    require(b_.compare(Kind::Lt, magnitude(converted), b_.number(converted->type, kLargestConverted)));
  } else if ((op.is(Kind::Div) || op.is(Kind::Rem)) && !op.operands[1]->is_constant() &&
             (type.is_integer() || op.parent->parent == nullptr || !op.parent->parent->is(Kind::Custom))) {
    require(b_.make(Kind::Ne, kBool, {(*this)[op.operands[1]], b_.zero(type)}, {.settled = true}));
  }
  if (is_speculatable(op) || type.is_pointer() || (type.is_floating() && !may_trap(op))) return Excerpt::copy(op);
  bind(op.results, b_.branch(ok_, [&] { return clone(op); }, [&] { return Values{b_.zero(type)}; }));
}

// ---- Memory ----

// Whether an integer or a pointer comes of rounding an input, or of bracketing one. It may then be valid only on the
// special path, as the knot after the last one is.
bool DryRun::follows_input(const Value* value) {
  const Op* op = value->op;
  if (value->type.is_floating()) return activity_.is_varied(value);
  if (op == nullptr || op->is(Kind::Load) || op->is(Kind::Eq) || op->is(Kind::Ne)) return false;
  if (const auto [known, is_new] = follows_input_.try_emplace(value, false); !is_new) return known->second;
  const auto compares_input = [&](const Op& nested) {
    return (nested.is(Kind::Lt) || nested.is(Kind::Le)) &&
           llvm::any_of(nested.operands, [&](const Value* v) { return activity_.is_varied(v); });
  };
  bool follows = llvm::any_of(op->operands, [&](const Value* operand) {
    return !(op->is_loop() && operand->type.is_floating()) && follows_input(operand);
  });
  for (const Block* block : op->blocks)
    follows =
        follows || (op->is(Kind::If) ? follows_input(block->yields[value->index]) : contains(*block, compares_input));
  if (calls_body(*op)) follows = follows || contains(module_.version(*op->attributes.callee).body(), compares_input);
  return follows_input_[value] = follows;
}

// Points nearby take the general path, so it is as a rule safe. What is known of the object is checked, and a null
// pointer or a negative subscript is taken to stand for something that is absent.
Value* DryRun::is_within_object(Value* original, Value* pointer, Value* bytes) {
  pointer = const_cast<Value*>(attached(pointer));
  Value* root = root_of(pointer);
  const Op* origin = root->op;
  Value* size = sizes_.lookup(root);
  if (origin != nullptr && origin->is(Kind::Local)) size = b_.index(origin->attributes.size);
  if (origin != nullptr && origin->is(Kind::Allocate)) size = origin->operands[0];
  if (origin != nullptr && origin->attributes.global != nullptr && origin->attributes.global->size > 0)
    size = b_.index(origin->attributes.global->size);
  if (origin != nullptr && origin->attributes.bounded)
    size = b_.make(Kind::Distance, kIndex,
                   {b_.load(kPointer, b_.offset(origin->operands[0], kPointer.size()), {},
                            origin->operands.size() > 1 ? origin->operands[1] : nullptr),
                    root});
  const Polynomial offset = Polynomial::offset_of(pointer);
  if (size != nullptr) {
    Value* start = offset.build(b_);
    return b_.binary(Kind::And, b_.compare(Kind::Le, b_.index(0), start),
                     b_.compare(Kind::Le, b_.add(start, bytes), size));
  }
  if (follows_input(original)) return b_.boolean(false);
  Value* is_safe = b_.compare(Kind::Ne, root, b_.zero(kPointer));
  for (const Polynomial::Term& term : offset.terms())
    for (Value* factor : term.factors)
      if (factor->defined_by(Kind::Load) != nullptr && factor->type.is_signed())
        is_safe = b_.binary(Kind::And, is_safe, b_.compare(Kind::Le, b_.zero(factor->type), factor));
  return is_safe;
}

Value* DryRun::held_at(Type type, Value* original, Value* pointer, const Attributes& attributes, Value* condition) {
  Value* held = b_.load(type, pointer, attributes, condition);
  return probes_ != nullptr && type.is_floating() && probes_->includes_address(original) ? nudged_at(pointer, held)
                                                                                         : held;
}

Value* DryRun::read(Type type, Value* original, Value* pointer, const Attributes& attributes, Value* condition) {
  Value* held = held_at(type, original, pointer, attributes, condition);
  if (stores_ != Stores::Recorded) return held;
  if (!type.is_pointer()) return b_.call(Intrinsic::TrialLoad, {pointer, held}, type);
  // A pointer that the run has changed is not followed, so that the analyses see where each load may lead.
  require(b_.compare(Kind::Eq, b_.call(Intrinsic::TrialLoad, {pointer, as_number(held)}, kIndex), as_number(held)));
  return held;
}

const DryRun::Cell* DryRun::cell_of(const Op& access) const {
  const auto found = llvm::find_if(cells_, [&](const Cell& cell) {
    return accessed_type(*cell.store) == accessed_type(access) &&
           analysis::is_same_address(cell.store->operands[0], access.operands[0]);
  });
  return found != cells_.end() ? &*found : nullptr;
}

void DryRun::hold(const Op& store) {
  const Type type = accessed_type(store);
  if (cell_of(store) == nullptr)
    cells_.push_back({&store, new_variable(b_, kBool), new_variable(b_, type), new_variable(b_, type)});
}

void DryRun::use_cell(const Cell& cell, const Op& access, Value* held) {
  if (access.is(Kind::Load))
    return bind(access.result(), b_.select(b_.load(kBool, cell.is_written), b_.load(held->type, cell.value), held));
  b_.store(cell.is_written, b_.boolean(true));
  b_.store(cell.value, (*this)[access.operands[1]]);
  b_.store(cell.before, held);
}

void DryRun::require_same_cells(const DryRun& other) {
  // Where neither has written, both give zero.
  const auto final_value = [&](const Cell& own, const Cell& rival) {
    const Type type = accessed_type(*own.store);
    return b_.select(b_.load(kBool, own.is_written), b_.load(type, own.value), b_.load(type, rival.before));
  };
  for (const auto [a, b] : llvm::zip_equal(cells_, other.cells_)) require(agree(final_value(a, b), final_value(b, a)));
}

Value* DryRun::as_number(Value* value) {
  return value->type.is_pointer() ? b_.make(Kind::Distance, kIndex, {value, b_.zero(kPointer)}) : value;
}

void DryRun::write(Value* original, Value* pointer, Value* value, Attributes attributes) {
  attributes.detached = false;
  if (nudges_ != nullptr && value->type.is_floating()) value = b_.select(nudges_, nudged(value), value);
  Value* held = held_at(value->type, original, pointer, attributes, ok_);
  if (stores_ != Stores::Recorded) return require(agree(value, held));
  b_.call({Intrinsic::TrialStore, {as_number(value)->type}}, {pointer, as_number(value), as_number(held)});
}

// Only arrays of one floating type are followed.
void DryRun::move(const Op& op) {
  const Layout* layout = op.attributes.layout;
  if (layout == nullptr || !layout->is_dense() || layout->runs.size() != 1 ||
      (op.is(Kind::Fill) && !op.operands[1]->is_zero()))
    return fail(op);
  const Type type = layout->runs.front().type;
  const Values operands = (*this)[op.operands];
  for (const unsigned i : llvm::seq(op.is(Kind::Copy) ? 2U : 1U))
    require(is_within_object(op.operands[i], operands[i], operands[2]));
  Value* count = b_.select(ok_, b_.binary(Kind::Div, operands[2], b_.index(type.size())), b_.index(0));
  const auto step = [&](llvm::ArrayRef<Value*> given) {
    const auto element = [&](unsigned i) { return b_.offset(operands[i], given[0], type.size()); };
    ok_ = given[1];
    write(op.operands[0], element(0),
          op.is(Kind::Copy) ? read(type, op.operands[1], element(1), {}, ok_) : b_.zero(type), {});
    return Values{ok_};
  };
  ok_ = b_.counted(b_.index(0), count, {ok_}, step).front();
}

}  // namespace ebb::transform
