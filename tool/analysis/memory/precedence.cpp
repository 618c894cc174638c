#include "analysis/memory/precedence.h"

namespace ebb::analysis {

void Precedence::number(const ir::Block& block) {
  for (const ir::Op* op : block.ops) {
    const unsigned first = ++position_;
    if (ir::calls_body(*op)) calls_.push_back(first);
    for (const ir::Block* nested : op->blocks) number(*nested);
    spans_[op] = {first, position_};
  }
}

bool Precedence::makes_one_at_a_time(const ir::Op& allocation) const {
  if (!spans_.contains(&allocation)) return false;
  for (const ir::Op* outer = allocation.parent->parent; outer != nullptr; outer = outer->parent->parent)
    if (outer->is_loop()) return allocation.is(ir::Kind::Local);
  return true;
}

bool Precedence::may_come_between(const ir::Op& allocation, const ir::Op& op, const ir::Op& call) const {
  if (!spans_.contains(&call)) return true;
  const unsigned made = spans_.lookup(&allocation).first;
  // All of a loop that the object outlives comes before the call's next run.
  unsigned horizon = spans_.lookup(&call).first;
  for (const ir::Op* outer = call.parent->parent; outer != nullptr; outer = outer->parent->parent)
    if (outer->is_loop() && spans_.lookup(outer).first > made) horizon = spans_.lookup(outer).last;
  if (spans_.contains(&op)) return spans_.lookup(&op).first <= horizon;
  const auto next = llvm::upper_bound(calls_, made);
  return next != calls_.end() && *next <= horizon;
}

}  // namespace ebb::analysis
