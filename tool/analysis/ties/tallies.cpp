#include "analysis/ties/tallies.h"

namespace ebb::analysis {
namespace {

using namespace ir;

const Value* without_casts(const Value* value) {
  while (value->defined_by(Kind::Cast) != nullptr) value = value->op->operands[0];
  return value;
}

class Finder {
 public:
  Finder(const Outcome& test, const Outline& outline)
      : control_{test.value, test.value->op}, general_(test.general), outline_(outline) {}

  llvm::SmallVector<Outcome, 2> run() {
    const Op* loop = control_.comparison->parent->parent;
    while (loop != nullptr && !loop->is_loop()) loop = loop->parent->parent;
    if (loop == nullptr || !loop->is(Kind::For)) return {};
    for (const Value* result : loop->results) {
      const Value* next = loop->next()[result->index];
      if (result->type.is_bool()) {
        if (const auto general = control_.leaning(next, general_)) add_flag({result, *general});
      } else if (result->type.is_integer() && loop->initial()[result->index]->is_zero() &&
                 counts_general(next, loop->carried()[result->index])) {
        add_tests_of(result);
      }
    }
    return found_;
  }

 private:
  void add_flag(const Outcome& flag) {
    found_.push_back(flag);
    found_.append(find_tallies(flag, outline_));
  }

  // Whether the count goes up by one where the sides differ.
  bool counts_general(const Value* next, const Value* count) const {
    next = without_casts(next);
    const Op* op = next->op;
    if (op == nullptr) return false;
    if (op->is(Kind::Add))
      return without_casts(op->operands[0]) == count &&
             control_.leaning(without_casts(op->operands[1]), general_) == true;
    if (!op->is(Kind::Select) && !op->is(Kind::If)) return false;
    const auto arms = control_.arms(*op, general_);
    const auto given = [&](unsigned arm) { return without_casts(alternative(*op, arm, next->index)); };
    const Op* sum = given(arms.front())->defined_by(Kind::Add);
    return arms.size() == 1 && given(1 - arms.front()) == count && sum != nullptr && sum->operands[1]->equals(1);
  }

  void add_tests_of(const Value* count) {
    for (const Uses::Use& use : outline_.uses_of(count)) {
      if (use.block != nullptr) continue;
      const Op& op = *use.op;
      if (op.is(Kind::Cast) && op.result()->type.is_integer()) add_tests_of(op.result());
      if (!is_comparison(op) || !op.operands[1 - use.index]->is_zero()) continue;
      // What it gives for a positive count, if it gives something else for zero.
      const bool general = op.is(Kind::Ne) || op.is(Kind::Lt);
      if (op.is(Kind::Eq) || op.is(Kind::Ne) || general == (use.index == 1)) found_.push_back({op.result(), general});
    }
  }

  Control control_;
  bool general_;
  const Outline& outline_;
  llvm::SmallVector<Outcome, 2> found_;
};

}  // namespace

llvm::SmallVector<Outcome, 2> find_tallies(const Outcome& test, const Outline& outline) {
  return Finder(test, outline).run();
}

}  // namespace ebb::analysis
