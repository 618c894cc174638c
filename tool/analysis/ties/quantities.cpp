#include "analysis/ties/quantities.h"

#include "analysis/derivative/decisions.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr int kDeepestExpression = 6;

/// The difference of two values.
using Quantity = std::pair<const Value*, const Value*>;

/// Gives one name to a value that has been loaded twice.
class Names {
 public:
  const Value* of(const Value* value) {
    if (value->defined_by(Kind::Load) == nullptr) return value;
    const auto* known = llvm::find_if(recent_, [&](const Value* other) { return is_same(value, other); });
    if (known != recent_.end()) return *known;
    if (recent_.size() == kMostRemembered) recent_.erase(recent_.begin());
    return recent_.emplace_back(value);
  }

 private:
  static constexpr std::size_t kMostRemembered = 32;
  llvm::SmallVector<const Value*, kMostRemembered> recent_;
};

// Takes `left - right` to its simplest multiple, and notes how the test stands to that. A null `right` is zero.
Quantity quantity_of(const Value* left, const Value* right, Kink& kink, Names& names) {
  const auto reversed = [&](const Value* a, const Value* b, bool swaps) {
    kink.is_reversed = !kink.is_reversed;
    kink.is_swapped = kink.is_swapped != swaps;
    return quantity_of(a, b, kink, names);
  };
  left = attached(left);
  right = right == nullptr || right->equals(0) ? nullptr : attached(right);
  if (left->is_constant() && right != nullptr && !right->is_constant()) return reversed(right, left, true);
  if (const Op* op = right == nullptr ? left->op : nullptr) {
    if (op->is(Kind::Sub)) return quantity_of(op->operands[0], op->operands[1], kink, names);
    if (op->is(Kind::Neg)) return reversed(op->operands[0], right, false);
    if ((op->is(Kind::Mul) || op->is(Kind::Div)) && op->operands[1]->is_constant())
      return op->operands[1]->as_float().isNegative() ? reversed(op->operands[0], right, false)
                                                      : quantity_of(op->operands[0], right, kink, names);
  }
  if (right == nullptr) return {names.of(kink.signed_zero = left), nullptr};
  Quantity quantity{names.of(left), names.of(right)};
  if (right->is_constant() || quantity.first->order <= quantity.second->order) return quantity;
  kink.is_reversed = !kink.is_reversed;
  kink.is_swapped = !kink.is_swapped;
  return {quantity.second, quantity.first};
}

bool chooses_only_floats(const Op& comparison, const Uses& uses) {
  return is_continuous_choice(comparison, uses) && llvm::all_of(uses.of(comparison.result()), [](const Uses::Use& use) {
           return !use.op->is(Kind::Select) || use.op->result()->type.is_floating();
         });
}

// A decision cannot be changed, nor a test of values without derivatives, so it leads. The two tests of an abs take
// neither side, so they only follow.
const Kink* leader_of(llvm::ArrayRef<Kink> kinks) {
  const auto is_neutral = [&](const Kink& kink) {
    return kink.serves_closure && kink.test->is(Kind::Lt) && llvm::any_of(kinks, [&](const Kink& other) {
             return other.serves_closure && other.test->is(Kind::Lt) && other.is_reversed != kink.is_reversed;
           });
  };
  const Kink* leader = llvm::find_if(kinks, [](const Kink& kink) { return !kink.is_free && !kink.reads_sign(); });
  if (leader == kinks.end()) leader = llvm::find_if(kinks, [](const Kink& kink) { return kink.reads_sign(); });
  if (leader == kinks.end()) leader = llvm::find_if_not(kinks, is_neutral);
  return leader != kinks.end() ? leader : nullptr;
}

bool is_in_rule(const Value* value, int depth) {
  return value->op != nullptr && depth > 0 && value->op->is_pure() &&
         (value->op->is(Kind::Detach) ||
          llvm::any_of(value->op->operands, [&](const Value* operand) { return is_in_rule(operand, depth - 1); }));
}

}  // namespace

bool may_vary(const Value* value, const Activity& activity, const Form& form) {
  if (!value->type.is_floating() || value->is_constant()) return false;
  return activity.is_varied(value) || (form.is_nested && !is_in_rule(value, kDeepestExpression));
}

std::vector<Kinks> find_kinks(const Function& function, const Activity& activity, const Form& form) {
  const auto varies = [&](const Value* side) { return may_vary(attached(side), activity, form); };
  std::optional<Uses> uses;
  Names names;
  llvm::MapVector<Quantity, llvm::SmallVector<Kink, 2>> groups;
  walk(function.body(), [&](const Op& op) {
    Kink kink{&op};
    if (mathematics_of(op).reads_sign && varies(op.operands.back())) {
      const Quantity quantity = quantity_of(op.operands.back(), nullptr, kink, names);
      return groups[quantity].push_back(kink);
    }
    if ((!op.is(Kind::Lt) && !op.is(Kind::Le)) || op.attributes.settled || llvm::none_of(op.operands, varies)) return;
    if (!uses) uses.emplace(function.body());
    const bool is_pinned = llvm::any_of(op.operands, [](const Value* side) {
      return side->defined_by(Kind::Detach) != nullptr && !side->op->attributes.of_rule;
    });
    kink.serves_closure = only_serves_derivatives(op.result(), *uses);
    kink.is_free = !is_pinned && (kink.serves_closure || chooses_only_floats(op, *uses));
    const Quantity quantity = quantity_of(op.operands[0], op.operands[1], kink, names);
    groups[quantity].push_back(kink);
  });
  std::vector<Kinks> found;
  for (const auto& kinks : llvm::make_second_range(groups))
    if (const Kink* leader = leader_of(kinks)) {
      found.push_back({*leader, kinks});
      llvm::erase_if(found.back().comparisons, [](const Kink& kink) { return kink.reads_sign(); });
    }
  return found;
}

}  // namespace ebb::analysis
