#include "transform/ties/kinks.h"

#include "analysis/derivative/decisions.h"
#include "analysis/ties/equalities.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

/// The difference of two values.
using Quantity = std::pair<const Value*, const Value*>;

struct Kink {
  const Op* comparison;
  bool is_reversed;     ///< It tests whether the quantity is above zero, and not below.
  bool is_free;         ///< No value depends on the side that it takes.
  bool serves_closure;  ///< It is one of a rule's.

  /// The side that it takes at the tie.
  bool is_below() const { return comparison->is(Kind::Le) != is_reversed; }
};

/// Gives one name to a value that has been loaded twice.
class Names {
 public:
  const Value* of(const Value* value) {
    if (value->equals(0)) return nullptr;
    if (value->defined_by(Kind::Load) == nullptr) return value;
    const auto* known = llvm::find_if(recent_, [&](const Value* other) { return analysis::is_same(value, other); });
    if (known != recent_.end()) return *known;
    if (recent_.size() == kMostRemembered) recent_.erase(recent_.begin());
    return recent_.emplace_back(value);
  }

 private:
  static constexpr std::size_t kMostRemembered = 32;
  llvm::SmallVector<const Value*, kMostRemembered> recent_;
};

// Takes `left - right` to its simplest multiple, and notes whether that has the other sign.
Quantity quantity_of(const Value* left, const Value* right, bool& is_reversed, Names& names) {
  const auto reversed = [&](const Value* a, const Value* b) {
    is_reversed = !is_reversed;
    return quantity_of(a, b, is_reversed, names);
  };
  left = attached(left);
  right = attached(right);
  if (left->is_constant() && !right->is_constant()) return reversed(right, left);
  if (const Op* op = right->equals(0) ? left->op : nullptr) {
    if (op->is(Kind::Sub)) return quantity_of(op->operands[0], op->operands[1], is_reversed, names);
    if (op->is(Kind::Neg)) return reversed(op->operands[0], right);
    if ((op->is(Kind::Mul) || op->is(Kind::Div)) && op->operands[1]->is_constant())
      return op->operands[1]->as_float().isNegative() ? reversed(op->operands[0], right)
                                                      : quantity_of(op->operands[0], right, is_reversed, names);
  }
  Quantity quantity{names.of(left), names.of(right)};
  if (right->is_constant() || quantity.first->order <= quantity.second->order) return quantity;
  is_reversed = !is_reversed;
  return {quantity.second, quantity.first};
}

bool chooses_only_floats(const Op& comparison, const analysis::Uses& uses) {
  return analysis::is_continuous_choice(comparison, uses) &&
         llvm::all_of(uses.of(comparison.result()), [](const analysis::Uses::Use& use) {
           return !use.op->is(Kind::Select) || use.op->result()->type.is_floating();
         });
}

// A decision cannot be changed, nor a test of values without derivatives, so it leads. The two tests of an abs take
// neither side, so they only follow.
const Kink* leader_of(llvm::ArrayRef<Kink> kinks) {
  const auto is_neutral = [&](const Kink& kink) {
    return kink.serves_closure && kink.comparison->is(Kind::Lt) && llvm::any_of(kinks, [&](const Kink& other) {
             return other.serves_closure && other.comparison->is(Kind::Lt) && other.is_reversed != kink.is_reversed;
           });
  };
  const Kink* leader = llvm::find_if(kinks, [](const Kink& kink) { return !kink.is_free; });
  if (leader == kinks.end()) leader = llvm::find_if_not(kinks, is_neutral);
  return leader != kinks.end() ? leader : nullptr;
}

class Flipper : public Cloner {
 public:
  Flipper(Builder& builder, const llvm::SetVector<const Op*>& flipped) : Cloner(builder), flipped_(flipped) {}

 private:
  void visit(const Op& op) override {
    if (!flipped_.contains(&op)) return Cloner::visit(op);
    bind(op.result(), b_.make(op.is(Kind::Lt) ? Kind::Le : Kind::Lt, kBool, (*this)[op.operands], op.attributes));
  }

  const llvm::SetVector<const Op*>& flipped_;
};

}  // namespace

bool align_kinks(const TieContext& context, Function& function) {
  const auto varies = [&](const Value* side) {
    return analysis::may_vary(attached(side), context.activity, context.module.form);
  };
  std::optional<analysis::Uses> uses;
  Names names;
  llvm::MapVector<Quantity, llvm::SmallVector<Kink, 2>> groups;
  walk(function.body(), [&](const Op& op) {
    if ((!op.is(Kind::Lt) && !op.is(Kind::Le)) || op.attributes.settled || llvm::none_of(op.operands, varies)) return;
    if (!uses) uses.emplace(function.body());
    const bool serves_closure = analysis::only_serves_derivatives(op.result(), *uses);
    const bool is_pinned = llvm::any_of(op.operands, [](const Value* side) {
      return side->defined_by(Kind::Detach) != nullptr && !side->op->attributes.of_rule;
    });
    Kink kink{&op, false, !is_pinned && (serves_closure || chooses_only_floats(op, *uses)), serves_closure};
    const Quantity quantity = quantity_of(op.operands[0], op.operands[1], kink.is_reversed, names);
    groups[quantity].push_back(kink);
  });
  llvm::SetVector<const Op*> flipped;
  for (const auto& kinks : llvm::make_second_range(groups))
    if (const Kink* leader = leader_of(kinks))
      for (const Kink& kink : kinks)
        if (kink.is_free && kink.is_below() != leader->is_below()) flipped.insert(kink.comparison);
  for (const Op* comparison : flipped)
    context.module.program().remark_on_tie(*comparison,
                                           "at a tie, this takes one side with another test of its quantity");
  if (!flipped.empty()) rewrite<Flipper>(context.module.program(), function, /*hoist=*/false, flipped);
  return !flipped.empty();
}

}  // namespace ebb::transform
