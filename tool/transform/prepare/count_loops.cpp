#include "transform/prepare/count_loops.h"

#include "compatibility.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

// The part of the body that also runs when the test fails is copied once more, so it must be small.
constexpr std::size_t kMostTestOps = 24;

// What a value is in the iterations that go round again.
Value* when_continuing(const Op& loop, Value* value) {
  if (!loop.is(Kind::Loop)) return value;
  const Value* again = loop.body().yields.front();
  const Op* negation = again->defined_by(Kind::Not);
  const Value* test = negation != nullptr ? negation->operands[0] : again;
  const unsigned arm = negation != nullptr ? 1 : 0;
  while (value->op != nullptr && !value->op->operands.empty() && value->op->operands[0] == test) {
    if (value->op->is(Kind::If))
      value = value->op->blocks[arm]->yields[value->index];
    else if (value->op->is(Kind::Select))
      value = value->op->operands[1 + arm];
    else
      break;
  }
  return value;
}

// What each iteration adds to a carried integer or pointer, if that is invariant.
std::optional<Polynomial> step_of(const Op& loop, unsigned i) {
  Value* current = loop.carried()[i];
  Value* next = when_continuing(loop, loop.next()[i]);
  std::optional<Polynomial> step;
  if (current->type.is_pointer()) {
    if (root_of(next) == current) step = Polynomial::offset_of(next);
  } else if (current->type == Type(Scalar::U32)) {
    // This may wrap, so only the plainest counters are followed, and only the test can vouch for them.
    const Op* change = next->op;
    if (change != nullptr && (change->is(Kind::Add) || change->is(Kind::Sub)) && change->operands[0] == current &&
        change->operands[1]->equals(1))
      step = Polynomial(change->is(Kind::Add) ? 1 : -1);
  } else if (current->type.is_integer() && current->type.size() >= 4 && current->type.size() <= 8) {
    step = Polynomial::of(next) - Polynomial::of(current);
  }
  return step && !step->varies_in(loop.body()) ? step : std::nullopt;
}

/// The test of a loop that runs while `low` is below `high`, and how fast the gap between them closes.
struct Test {
  const Op* comparison;
  Value* low;
  Value* high;
  std::int64_t rate;
  bool inclusive;
  unsigned counter;
};

// How much a side of the test changes in an iteration. Notes the counter that it follows.
std::optional<std::int64_t> rate_of(const Op& loop, Value* side, std::optional<unsigned>& counter) {
  const bool is_pointer = side->type.is_pointer();
  Polynomial rest = is_pointer ? Polynomial::offset_of(side) : Polynomial::of(side);
  std::int64_t rate = 0;
  bool root_varies = is_pointer && loop.body().encloses(root_of(side));
  for (const auto [i, carried] : llvm::enumerate(loop.carried())) {
    std::int64_t coefficient = is_pointer && root_of(side) == carried ? 1 : 0;
    root_varies = root_varies && coefficient == 0;
    for (const Polynomial::Term& term : rest.terms())
      if (term.factors == Values{carried}) coefficient = term.coefficient;
    if (coefficient == 0) continue;
    const auto step = step_of(loop, i);
    if (!step || !step->as_constant() || (counter && counter != i)) return std::nullopt;
    if (!carried->type.is_pointer()) rest = rest - Polynomial::of(carried) * Polynomial(coefficient);
    rate += coefficient * *step->as_constant();
    counter = i;
  }
  return root_varies || rest.varies_in(loop.body()) ? std::nullopt : std::optional(rate);
}

std::optional<Test> test_of(const Op& loop) {
  const Value* again = loop.body().yields.front();
  const Op* negation = again->defined_by(Kind::Not);
  const Op* comparison = (negation != nullptr ? negation->operands[0] : again)->op;
  if (comparison == nullptr || comparison->parent != &loop.body()) return std::nullopt;
  const bool is_order = comparison->is(Kind::Lt) || comparison->is(Kind::Le);
  if (!is_order && !(comparison->is(Kind::Eq) && negation != nullptr)) return std::nullopt;
  Test test{comparison, comparison->operands[0], comparison->operands[1], 0, comparison->is(Kind::Le), 0};
  if (test.low->type.is_floating() || test.low->type.size() > 8) return std::nullopt;
  if (is_order && negation != nullptr) {
    std::swap(test.low, test.high);
    test.inclusive = !test.inclusive;
  }
  std::optional<unsigned> counter;
  const auto rising = rate_of(loop, test.low, counter);
  const auto falling = rate_of(loop, test.high, counter);
  if (!rising || !falling || !counter) return std::nullopt;
  test.rate = *rising - *falling;
  test.counter = *counter;
  if (!is_order && test.rate < 0) {
    std::swap(test.low, test.high);
    test.rate = -test.rate;
  }
  // An unsigned side that can step past the bound wraps round in place of ending the loop.
  const bool is_unsigned = test.low->type.is_integer() && !test.low->type.is_signed();
  const bool may_wrap =
      is_unsigned && ((*falling != 0 && is_order &&
                       (test.inclusive ? test.low->as_integer().value_or(0) < test.rate : test.rate > 1)) ||
                      (!is_order && test.low->type.size() < 8));
  std::size_t always = 0;
  for (const Op* op : loop.body().ops) {
    const bool is_guarded = op->is(Kind::If) && op->operands[0] == comparison->result();
    const Block* exit = is_guarded ? op->blocks[negation != nullptr ? 0 : 1] : nullptr;
    if (exit != nullptr)
      always += size_of(*exit);
    else
      always += op->blocks.empty() ? 1 : kMostTestOps + 1;
  }
  return test.rate > 0 && !may_wrap && always <= kMostTestOps ? std::optional(test) : std::nullopt;
}

class Counter : public Cloner {
 public:
  Counter(Builder& builder, bool& changed) : Cloner(builder), changed_(changed) {}

 private:
  using Steps = llvm::SmallVector<std::optional<Polynomial>, 4>;

  void visit(const Op& op) override {
    if (const auto decided = decided_.find(&op); decided != decided_.end())
      return bind(op.result(), b_.boolean(decided->second));
    if (!op.is_loop()) return Cloner::visit(op);
    const auto test = op.is(Kind::Loop) ? test_of(op) : std::nullopt;
    Steps steps;
    for (const auto [i, carried] : llvm::enumerate(op.carried()))
      steps.push_back(carried->type != Type(Scalar::U32) || (test && test->counter == i) ? step_of(op, i)
                                                                                         : std::nullopt);
    const bool has_counters = op.is(Kind::For) && !op.attributes.descending &&
                              llvm::any_of(steps, [](const auto& step) { return step.has_value(); });
    if (!test && !has_counters) return Cloner::visit(op);
    changed_ = true;
    if (test)
      count(op, *test, steps);
    else
      bind(op.results, run(op, (*this)[op.operands[0]], (*this)[op.operands[1]], steps));
  }

  Value* at_entry(const Op& loop, const Value* value) {
    if (!loop.body().encloses(value)) return (*this)[value];
    if (value->op == nullptr) return (*this)[loop.initial()[value->index]];
    const Values operands =
        llvm::map_to_vector<4>(value->op->operands, [&](const Value* operand) { return at_entry(loop, operand); });
    return b_.make(value->op->kind, value->type, operands, value->op->attributes);
  }

  void count(const Op& op, const Test& test, const Steps& steps) {
    Value* low = at_entry(op, test.low);
    Value* high = at_entry(op, test.high);
    Value* gap = low->type.is_pointer() ? b_.make(Kind::Distance, kIndex, {high, low})
                                        : b_.sub(b_.cast(high, kIndex), b_.cast(low, kIndex));
    const bool is_exact = test.comparison->is(Kind::Eq);
    if (!is_exact) gap = b_.add(gap, b_.index(test.inclusive ? test.rate : test.rate - 1));
    Value* trips = b_.widen(b_.make(Kind::Div, kIndex, {b_.widen(gap), b_.index(test.rate)}, {.exact = is_exact}));
    // An unsigned start that has wrapped round is large, not negative.
    if (low->type.is_integer() && !low->type.is_signed() && low->type.size() == 8 && !is_exact &&
        low->as_integer().value_or(-1) < 0)
      trips = b_.select(at_entry(op, op.body().yields.front()), trips, b_.index(0));

    Value* start = (*this)[op.initial()[test.counter]];
    const bool is_index = start->type.is_integer() && steps[test.counter] == Polynomial(1);
    Value* lower = is_index ? b_.widen(start) : b_.index(0);
    const bool holds_while_running = op.body().yields.front() == test.comparison->result();
    decided_[test.comparison] = holds_while_running;
    const Values last =
        run(op, lower, b_.widen(b_.add(lower, trips)), steps, is_index ? op.carried()[test.counter]->name : "");
    decided_[test.comparison] = !holds_while_running;
    bind(op.results, llvm::ArrayRef<Value*>(clone_block(op.body(), last)).drop_front());
    decided_.erase(test.comparison);
  }

  // The carried values after some iterations, given those that are not counters.
  Values state_after(const Op& op, const Steps& steps, Value* iterations, llvm::ArrayRef<Value*> others) {
    Values state = (*this)[op.initial()];
    for (auto [value, step] : llvm::zip_equal(state, steps)) {
      if (!step) {
        value = consume_front(others);
        continue;
      }
      Value* each = step->build(b_, [&](Value* factor) { return (*this)[factor]; });
      // The state of a random generator, say, wraps round, which signed arithmetic must not.
      const Type type = value->type;
      if (type.is_integer() && !type.is_signed() && type.size() == 8 &&
          !llvm::isInt<24>(step->as_constant().value_or(INT64_MAX))) {
        value = b_.add(value, b_.mul(b_.cast(each, type), b_.cast(iterations, type)));
        continue;
      }
      Value* moved = b_.mul(each, iterations);
      value = value->type.is_pointer() ? b_.offset(value, moved, 1)
                                       : b_.cast(b_.widen(b_.add(b_.cast(value, kIndex), moved)), value->type, true);
    }
    return state;
  }

  Values run(const Op& op, Value* lower, Value* upper, const Steps& steps, llvm::StringRef index_name = {}) {
    const auto others = [&](llvm::ArrayRef<Value*> all) {
      Values kept;
      for (auto [value, step] : llvm::zip_equal(all, steps))
        if (!step) kept.push_back(value);
      return kept;
    };
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      given.front()->name = index_name;
      Values arguments = state_after(op, steps, b_.sub(given.front(), lower), given.drop_front());
      if (op.is(Kind::For)) arguments.insert(arguments.begin(), given.front());
      return others(llvm::ArrayRef<Value*>(clone_block(op.body(), arguments)).take_back(steps.size()));
    };
    const Values results = b_.counted(lower, upper, others((*this)[op.initial()]), body, op.attributes);
    return state_after(op, steps, b_.trip_count(lower, upper), results);
  }

  bool& changed_;
  llvm::DenseMap<const Op*, bool> decided_;
};

}  // namespace

bool count_loops(Program& program, Function& function) {
  bool changed = false;
  if (contains(function.body(), [](const Op& op) { return op.is_loop(); }))
    rewrite<Counter>(program, function, /*hoist=*/true, changed);
  return changed;
}

}  // namespace ebb::transform
