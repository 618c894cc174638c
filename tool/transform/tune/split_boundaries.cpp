#include "transform/tune/split_boundaries.h"

#include "analysis/loops/inequalities.h"
#include "ir/cloner.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Inequalities;

constexpr std::size_t kLargestBody = 600;

/// What is known of an operation on integers: a comparison's result, or a remainder's quotient.
using Outcomes = llvm::DenseMap<const Op*, int>;

std::optional<int> outcome_of(const Op& op, const Inequalities& facts) {
  const Type type = op.operands[0]->type;
  const Polynomial a = Polynomial::of(op.operands[0]);
  const Polynomial b = Polynomial::of(op.operands[1]);
  const Polynomial one(1);
  if ((op.is(Kind::Rem) || !type.is_signed()) && !(facts.imply(a) && facts.imply(b))) return std::nullopt;
  const auto decide = [&](const Polynomial& margin) -> std::optional<int> {
    if (facts.imply(margin)) return 1;
    return facts.imply(Polynomial(-1) - margin) ? std::optional(0) : std::nullopt;
  };
  switch (op.kind) {
    case Kind::Lt: return decide(b - a - one);
    case Kind::Le: return decide(b - a);
    case Kind::Eq: return facts.imply(a - b - one) || facts.imply(b - a - one) ? std::optional(0) : std::nullopt;
    default: return facts.imply(b + b - a - one) ? decide(a - b) : std::nullopt;
  }
}

// In the loop's iterations but the first and the last.
Outcomes find_outcomes(const Op& loop) {
  Inequalities facts;
  const Polynomial index = Polynomial::of(loop.loop_index());
  facts.assume(index - Polynomial::of(loop.operands[0]) - Polynomial(1));
  facts.assume(Polynomial::of(loop.operands[1]) - index - Polynomial(2));
  facts.assume_reached(loop);
  Outcomes outcomes;
  walk(loop.body(), [&](const Op& op) {
    if (!llvm::is_contained({Kind::Lt, Kind::Le, Kind::Eq, Kind::Rem}, op.kind) || !op.operands[0]->type.is_integer() ||
        op.operands[0]->type.size() > kIndex.size())
      return;
    if (const auto outcome = outcome_of(op, facts)) outcomes[&op] = *outcome;
  });
  return outcomes;
}

class Splitter : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    if (const auto known = outcomes_.find(&op); known != outcomes_.end()) {
      const Values operands = (*this)[op.operands];
      return bind(op.result(), !op.is(Kind::Rem)    ? b_.boolean(known->second != 0)
                               : known->second == 0 ? operands[0]
                                                    : b_.sub(operands[0], operands[1]));
    }
    const auto is_obstacle = [](const Op& nested) { return nested.is_loop() || nested.may_throw(); };
    const bool is_candidate = op.is(Kind::For) && !op.attributes.team && size_of(op.body()) <= kLargestBody &&
                              !contains(op.body(), is_obstacle);
    const Outcomes outcomes = is_candidate ? find_outcomes(op) : Outcomes();
    if (outcomes.empty()) return Cloner::visit(op);
    bind(op.results, split(op, outcomes));
  }

  // A loop over the two ends holds one copy of the body for both, and runs the interior between them.
  Values split(const Op& op, const Outcomes& outcomes) {
    Value* lower = (*this)[op.operands[0]];
    Value* upper = (*this)[op.operands[1]];
    Value* last = b_.widen(b_.sub(upper, b_.index(1)));
    const auto interior = [&](llvm::ArrayRef<Value*> initial) {
      const llvm::SaveAndRestore known(outcomes_, outcomes);
      const auto body = [&](llvm::ArrayRef<Value*> arguments) { return clone_block(op.body(), arguments); };
      return b_.counted(b_.widen(b_.add(lower, b_.index(1))), last, initial, body, op.attributes);
    };
    const auto end = [&](llvm::ArrayRef<Value*> given) {
      given.front()->name = "end";
      Value* is_first = b_.compare(Kind::Eq, given.front(), b_.index(0));
      Values arguments(given);
      arguments.front() =
          op.attributes.descending ? b_.select(is_first, last, lower) : b_.select(is_first, lower, last);
      const Values next = clone_block(op.body(), arguments);
      return b_.branch(is_first, [&] { return interior(next); }, [&] { return Values(next); });
    };
    Value* ends = b_.select(b_.compare(Kind::Lt, lower, last), b_.index(2), b_.trip_count(lower, upper));
    return b_.counted(b_.index(0), ends, (*this)[op.initial()], end, {.as_written = true});
  }

  Outcomes outcomes_;
};

}  // namespace

void split_boundaries(Program& program, Function& function) { rewrite<Splitter>(program, function, /*hoist=*/true); }

}  // namespace ebb::transform
