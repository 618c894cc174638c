#include "analysis/loops/sums.h"

#include <set>

namespace ebb::analysis {
namespace {

using namespace ir;

// Follows a sum back from its end, and notes the uses that it is made of.
class Chain {
 public:
  Chain(const Op& outer, const Value* start) : outer_(outer) { leads_[start] = true; }

  bool follow_yield(const Block& block, unsigned index) {
    if (block.diverges()) return true;
    links_.emplace(&block, index);
    return leads(block.yields[index]);
  }

  bool is_closed(const Uses& uses, UseFilter counts) const {
    return llvm::all_of(leads_, [&](const auto& entry) {
      return !entry.second || llvm::all_of(uses.of(entry.first), [&](const Uses::Use& use) {
        const void* user = use.block != nullptr ? static_cast<const void*>(use.block) : use.op;
        const bool is_inside =
            use.op != nullptr && (is_within(*use.op, outer_) || (use.block != nullptr && use.op == &outer_));
        return !is_inside || links_.contains({user, use.index}) || (counts && !counts(use));
      });
    });
  }

 private:
  bool follow(const Op& op, unsigned index) {
    if (!leads(op.operands[index])) return false;
    links_.emplace(&op, index);
    return true;
  }

  bool leads(const Value* value) {
    if (const auto known = leads_.find(value); known != leads_.end()) return known->second;
    const bool found = value->op != nullptr && is_within(*value->op, outer_) && leads_through(*value->op, value->index);
    return leads_[value] = found;
  }

  // A path that fails leaves its links behind, but its end is then a use that is not a link.
  bool leads_through(const Op& op, unsigned i) {
    switch (op.kind) {
      case Kind::Add: return follow(op, 0) || follow(op, 1);
      case Kind::Sub: return follow(op, 0);
      case Kind::Select: return leads(op.operands[1]) && leads(op.operands[2]) && follow(op, 1) && follow(op, 2);
      case Kind::If: {
        const auto arm_leads = [&](const Block* arm) { return arm->diverges() || leads(arm->yields[i]); };
        return llvm::all_of(op.blocks, arm_leads) && follow_yield(*op.blocks[0], i) && follow_yield(*op.blocks[1], i);
      }
      case Kind::For:
      case Kind::Loop: {
        const unsigned first = op.operands.size() - op.results.size();
        if (!leads(op.operands[first + i])) return false;
        leads_[op.carried()[i]] = true;
        return leads(op.next()[i]) && follow_yield(op.body(), op.is(Kind::Loop) ? i + 1 : i) && follow(op, first + i);
      }
      default: return false;
    }
  }

  const Op& outer_;
  llvm::DenseMap<const Value*, bool> leads_;
  std::set<std::pair<const void*, unsigned>> links_;
};

}  // namespace

Uses::Uses(const Block& body) { add(body); }

void Uses::add(const Block& block) {
  for (const Op* op : block.ops) {
    for (const auto [i, operand] : llvm::enumerate(op->operands))
      if (!operand->is_constant()) uses_[operand].push_back({op, nullptr, static_cast<unsigned>(i)});
    for (const Block* nested : op->blocks) add(*nested);
  }
  for (const auto [i, yield] : llvm::enumerate(block.yields))
    if (!yield->is_constant()) uses_[yield].push_back({block.parent, &block, static_cast<unsigned>(i)});
}

llvm::ArrayRef<Uses::Use> Uses::of(const Value* value) const {
  const auto found = uses_.find(value);
  return found != uses_.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<Use>();
}

bool is_within(const Op& op, const Op& outer) {
  const Op* enclosing = op.parent->parent;
  while (enclosing != nullptr && enclosing->parent->depth > outer.parent->depth) enclosing = enclosing->parent->parent;
  return enclosing == &outer;
}

bool is_running_sum(const Op& op, unsigned i, const Value* start, const Uses& uses, UseFilter counts) {
  if (start == nullptr || start->is_constant()) return false;
  Chain chain(op, start);
  const auto follows = [&](const Block* block) { return chain.follow_yield(*block, op.is(Kind::Loop) ? i + 1 : i); };
  return llvm::all_of(op.blocks, follows) && chain.is_closed(uses, counts);
}

Value* likely_start(const Op& branch, unsigned i) {
  // An arm that adds nothing shows it best.
  const Block& arm = *branch.blocks[branch.blocks[0]->encloses(branch.blocks[0]->yields[i]) ? 1 : 0];
  Value* value = arm.yields[i];
  while (arm.encloses(value) && value->op != nullptr) {
    const Op& op = *value->op;
    if (op.is(Kind::Add) || op.is(Kind::Sub))
      value = op.operands[0];
    else if (op.is(Kind::Select))
      value = op.operands[1];
    else if (op.is(Kind::If))
      value = op.blocks[0]->yields[value->index];
    else if (op.is_loop())
      value = op.initial()[value->index];
    else
      return nullptr;
  }
  return arm.encloses(value) ? nullptr : value;
}

}  // namespace ebb::analysis
