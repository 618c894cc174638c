#include "transform/reshape/choices.h"

#include "ir/cloner.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

class ChoiceDissolver : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    const Op* choice =
        op.is(Kind::Custom) && op.operands.size() == 3 ? op.operands[0]->defined_by(Kind::Select) : nullptr;
    if (choice == nullptr || !llvm::all_of(op.body().ops, [](const Op* nested) { return nested->is_pure(); }))
      return Cloner::visit(op);
    // The arm of the choice that is this input, if the pullback pays it in that arm alone.
    const auto arm_of = [&](unsigned input) {
      const Op* paid = op.body().yields[input - 1]->defined_by(Kind::Select);
      for (const unsigned arm : {1U, 2U})
        if (paid != nullptr && paid->operands[0] == choice->operands[0] &&
            paid->operands[arm] == op.body().arguments[0] && paid->operands[3 - arm]->is_zero() &&
            attached(choice->operands[arm]) == op.operands[input])
          return arm;
      return 0U;
    };
    if (arm_of(1) + arm_of(2) != 3) return Cloner::visit(op);
    const Values inputs = (*this)[op.operands];
    bind(op.result(), b_.select((*this)[choice->operands[0]], inputs[arm_of(1)], inputs[arm_of(2)]));
  }
};

bool depends_on_carried(const Value* value, const Op& loop, llvm::DenseSet<const Value*>& seen) {
  if (!loop.body().encloses(value) || !seen.insert(value).second) return false;
  if (value->op == nullptr) return value != loop.loop_index();
  Values inputs = value->op->operands;
  for (const Block* block : value->op->blocks) inputs.append(free_values(*block));
  return llvm::any_of(inputs, [&](const Value* input) { return depends_on_carried(input, loop, seen); });
}

struct Search {
  unsigned best;  ///< Among the carried values.
  const Op* choice;
  unsigned candidate_arm;
};

std::optional<Search> as_search(const Op& loop, const analysis::Activity& activity) {
  const auto is_active = [&](const Value* value) { return activity.is_active(value); };
  const auto has_effect = [](const Op& op) {
    return !op.is_pure() && op.blocks.empty() && (!op.is(Kind::Load) || op.attributes.is_volatile);
  };
  if (!loop.is(Kind::For) || llvm::count_if(loop.carried(), is_active) != 1 || contains(loop.body(), has_effect))
    return std::nullopt;
  const unsigned best = llvm::find_if(loop.carried(), is_active) - loop.carried().begin();
  const Op* choice = loop.next()[best]->defined_by(Kind::Select);
  if (choice == nullptr || choice->parent != &loop.body()) return std::nullopt;
  for (const unsigned arm : {1U, 2U}) {
    llvm::DenseSet<const Value*> seen;
    if (choice->operands[3 - arm] == loop.carried()[best] && !depends_on_carried(choice->operands[arm], loop, seen))
      return Search{best, choice, arm};
  }
  return std::nullopt;
}

class WinnerSaver : public Cloner {
 public:
  WinnerSaver(Builder& builder, const analysis::Activity& activity, bool& changed)
      : Cloner(builder), activity_(activity), changed_(changed) {}

 private:
  void visit(const Op& op) override {
    const auto search = as_search(op, activity_);
    if (!search) return Cloner::visit(op);
    changed_ = true;
    Value* none = b_.widen(b_.sub((*this)[op.operands[0]], b_.index(1)));
    Values initial = (*this)[op.initial()];
    Value* first = initial[search->best];
    initial.push_back(none);
    Values results = rebuild_loop(op, initial, [&](llvm::ArrayRef<Value*> given) {
      given.back()->name = "winner";
      Values next = clone_block(op.body(), given.drop_back());
      Values arms{given.front(), given.back()};
      if (search->candidate_arm == 2) std::swap(arms[0], arms[1]);
      next.push_back(b_.select((*this)[search->choice->operands[0]], arms[0], arms[1]));
      return next;
    });
    Value* winner = results.pop_back_val();
    const auto candidate = [&] {
      Values arguments{winner};
      arguments.append((*this)[op.initial()]);
      clone_block(op.body(), arguments);
      return Values{(*this)[search->choice->operands[search->candidate_arm]]};
    };
    results[search->best] =
        b_.branch(b_.compare(Kind::Lt, none, winner), candidate, [&] { return Values{first}; }).front();
    bind(op.results, results);
  }

  const analysis::Activity& activity_;
  bool& changed_;
};

}  // namespace

void dissolve_choices(Program& program, Function& function) {
  rewrite<ChoiceDissolver>(program, function, /*hoist=*/false);
}

bool save_winners(Program& program, Function& function, const analysis::Activity& activity) {
  bool changed = false;
  if (contains(function.body(), [&](const Op& op) { return as_search(op, activity).has_value(); }))
    rewrite<WinnerSaver>(program, function, /*hoist=*/false, activity, changed);
  return changed;
}

}  // namespace ebb::transform
