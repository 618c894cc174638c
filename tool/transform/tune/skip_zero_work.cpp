#include "transform/tune/skip_zero_work.h"

#include "compatibility.h"
#include "ir/cloner.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

/// The operations that follow from the adjoints which one arm of an If gives as zero.
struct Group {
  const Op* branch;
  unsigned idle_arm;
  std::vector<const Op*> ops;
};

Group find_group(const Op& branch, unsigned idle_arm) {
  Group group{&branch, idle_arm, {}};
  llvm::SmallPtrSet<const Value*, 8> zeros;
  llvm::SmallPtrSet<const Value*, 8> moved;
  for (auto [result, yield] : llvm::zip_equal(branch.results, branch.blocks[idle_arm]->yields))
    if (result->type.linear && yield->is_zero()) zeros.insert(result);
  if (zeros.empty()) return group;

  const auto is_zero = [&](const Value* value) { return zeros.contains(value); };
  const auto& ops = branch.parent->ops;
  for (const Op* op : llvm::make_range(llvm::find(ops, &branch) + 1, ops.end())) {
    if (!op->is_pure() && !op->is(Kind::Accumulate) && !(op->is(Kind::Load) && !op->result()->type.linear)) break;
    if (llvm::none_of(op->operands, is_zero)) {
      if (llvm::any_of(op->operands, [&](const Value* operand) { return moved.contains(operand); })) break;
      continue;
    }
    if (op->is(Kind::Select) || (!op->is(Kind::Accumulate) && !op->result()->type.linear)) break;
    group.ops.push_back(op);
    insert_range(moved, op->results);
    if (llvm::all_of(op->operands, [&](const Value* operand) { return !operand->type.linear || is_zero(operand); }))
      insert_range(zeros, op->results);
  }
  if (llvm::none_of(group.ops, [](const Op* op) { return op->is(Kind::Accumulate); })) group.ops.clear();
  return group;
}

class Skipper : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    if (group_ && llvm::is_contained(group_->ops, &op))
      return &op == group_->ops.back() ? emit(*std::exchange(group_, std::nullopt)) : void();
    Cloner::visit(op);
    if (!op.is(Kind::If) || op.attributes.shortcut) return;
    for (const unsigned idle_arm : {1U, 0U})
      if (Group group = find_group(op, idle_arm); !group_ && !group.ops.empty()) group_ = std::move(group);
  }

  void emit(const Group& group) {
    const Op& branch = *group.branch;
    const Values given = (*this)[branch.results];
    Values defined;
    for (const Op* op : group.ops) defined.append(op->results);
    // The work is right for zeros too, which spares it a mask in SIMD lanes.
    Op shortcut = branch;
    shortcut.attributes.shortcut = group.idle_arm == 1;
    const Values results = rebuild_branch(shortcut, [&](const Block& arm) {
      for (auto [result, yield, copy] : llvm::zip_equal(branch.results, arm.yields, given))
        bind(result, &arm == branch.blocks[group.idle_arm] && yield->is_zero() ? (*this)[yield] : copy);
      for (const Op* op : group.ops) {
        b_.site = op->site;
        Cloner::visit(*op);
      }
      return (*this)[defined];
    });
    bind(branch.results, given);
    bind(defined, results);
  }

  std::optional<Group> group_;
};

}  // namespace

void skip_zero_work(Program& program, Function& function) { rewrite<Skipper>(program, function, /*hoist=*/false); }

}  // namespace ebb::transform
