#include "analysis/loops/inequalities.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kMostFacts = 32;
constexpr int kMostSteps = 100;

// As slope * factor + rest.
Polynomial::Affine split(const Polynomial& polynomial, const Value* factor) {
  Polynomial::Affine parts;
  for (Polynomial::Term term : polynomial.terms()) {
    const auto* found = llvm::find(term.factors, factor);
    const bool has_factor = found != term.factors.end();
    if (has_factor) term.factors.erase(found);
    (has_factor ? parts.slope : parts.rest).add(std::move(term));
  }
  return parts;
}

const Value* innermost_factor(const Polynomial& polynomial) {
  const auto terms = polynomial.terms();
  return terms[terms.size() - (terms.back().factors.empty() ? 2 : 1)].factors.back();
}

}  // namespace

void Inequalities::assume(const Polynomial& not_negative) {
  if (!not_negative.as_constant() && facts_.size() < kMostFacts && !llvm::is_contained(facts_, not_negative))
    facts_.push_back(not_negative);
}

// Outermost first, so that the bounds of a loop's index are tried before those that its inner loops put on it.
void Inequalities::assume_reached(const Op& op, Rename rename) {
  const Op* holder = op.parent->parent;
  if (holder == nullptr) return;
  assume_reached(*holder, rename);
  const auto at_most = [&](Value* low, Value* high, int gap) {
    const Polynomial fact = Polynomial::of(high) - Polynomial::of(low) - Polynomial(gap);
    assume(rename ? rename(fact) : fact);
  };
  if (holder->is(Kind::For)) {
    at_most(holder->operands[0], holder->loop_index(), 0);
    at_most(holder->loop_index(), holder->operands[1], 1);
  }
  // The arms of an exact If are both right, whatever its condition.
  const Op* test = holder->is(Kind::If) && !holder->attributes.shortcut ? holder->operands[0]->op : nullptr;
  if (test == nullptr || !(test->is(Kind::Lt) || test->is(Kind::Le))) return;
  const Type type = test->operands[0]->type;
  if (!type.is_integer() || !type.is_signed() || type.size() > 8) return;
  const int gap = test->is(Kind::Lt) ? 1 : 0;
  if (op.parent == holder->blocks[0])
    at_most(test->operands[0], test->operands[1], gap);
  else
    at_most(test->operands[1], test->operands[0], 1 - gap);
}

bool Inequalities::imply(const Polynomial& not_negative) const {
  int steps = kMostSteps;
  return prove(not_negative, 0, steps);
}

// Replaces the goal's innermost factor by a bound at which the goal is no larger.
bool Inequalities::prove(const Polynomial& goal, std::uint64_t used, int& steps) const {
  if (const auto constant = goal.as_constant()) return *constant >= 0;
  if (--steps < 0) return false;
  const Value* factor = innermost_factor(goal);
  const auto [slope, rest] = split(goal, factor);
  for (const auto [i, fact] : llvm::enumerate(facts_)) {
    // A fact may serve twice: to bound its innermost factor, and to bound another by that.
    const std::uint64_t bit = std::uint64_t{1} << (2 * i + (innermost_factor(fact) == factor ? 0 : 1));
    if ((used & bit) != 0) continue;
    const auto [side, others] = split(fact, factor);
    const std::int64_t sign = side.as_constant().value_or(0);
    if (sign != 1 && sign != -1) continue;
    if (prove(slope * side, bit, steps) && prove(rest - slope * side * others, used | bit, steps)) return true;
  }
  return false;
}

}  // namespace ebb::analysis
