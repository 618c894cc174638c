#include "transform/prepare/remove_dead_code.h"

#include "analysis/memory/alias.h"
#include "analysis/memory/points_to.h"
#include "ir/access_check.h"
#include "ir/cloner.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::transform {
namespace {

using namespace ir;

bool is_rewound_within(const Op& allocation, const Block& outer) {
  for (const Block* block = allocation.parent; block != &outer; block = block->parent->parent)
    if (llvm::any_of(block->ops, [](const Op* op) { return op->is(Kind::TapeRewind); })) return true;
  return false;
}

// The tape has a budget. Before transposition, what will take some is known only roughly.
bool may_take_tape(const Op& op) {
  return op.is_loop() || op.is(Kind::TapeAllocate) || op.is(Kind::ShadowAllocate) || op.is(Kind::Recorded) ||
         (op.is(Kind::Call) && op.attributes.callee->has_body());
}

// Where it is active, the call may throw one of Ebb's own exceptions, although it throws none of the program's.
bool may_be_refused(const Op& op) {
  if (!op.is(Kind::Call) || !op.attributes.callee->native || is_bilinear(op)) return false;
  const Function& callee = *op.attributes.callee;
  return callee.refusal() != nullptr || callee.tracked() != nullptr || callee.native->origin == Origin::Exported;
}

// Linearisation puts a check before an access to the caller's memory.
bool may_fail_check(const Op& op) {
  const auto is_outside = [](Value* pointer) { return !analysis::is_own_object(root_of(pointer)); };
  if (op.is(Kind::Copy) || op.is(Kind::Fill))
    return is_outside(op.operands[0]) || (op.is(Kind::Copy) && is_outside(op.operands[1]));
  if (!op.is(Kind::Load) && !op.is(Kind::Store)) return is_check(op);
  const Type type = ir::accessed_type(op);
  return type.is_floating() && !type.linear && !op.attributes.tape && is_outside(op.operands[0]);
}

class Liveness {
 public:
  explicit Liveness(const Function& function) {
    find_roots(function.body(), nullptr);
    for (const Value* result : function.body().yields) need(result);
    while (!pending_.empty()) propagate(pending_.pop_back_val());
  }

  bool is_live(const void* node) const { return live_.contains(node); }

 private:
  // Gives whether the block may throw. Effects inside a pullback matter only if its `owner` does.
  bool find_roots(const Block& block, const Value* owner) {
    llvm::SmallVector<const Op*, 4> unreached;
    bool may_throw = false;
    for (const Op* op : block.ops) {
      if (op->is(Kind::OnUnwind)) {
        unreached.push_back(op);
        continue;
      }
      if (op->is(Kind::Dismiss)) {
        llvm::erase(unreached, op->operands[0]->op);
        dependents_[op->operands[0]].push_back(op);
        continue;
      }
      if (op->is(Kind::TapeRewind)) {
        walk(block, [&](const Op& other) {
          if (other.is(Kind::TapeAllocate) && !is_rewound_within(other, block))
            dependents_[other.result()].push_back(op);
          if (other.is(Kind::Call) && !other.attributes.callee->native) need(op);  // A sweep may take tape too.
        });
      }
      bool throws = op->may_throw() || may_take_tape(*op) || may_be_refused(*op) || may_fail_check(*op);
      const bool is_pullback = op->is(Kind::Custom) || op->is(Kind::Pullback);
      for (const Block* nested : op->blocks) throws |= find_roots(*nested, is_pullback ? op->result() : owner);
      if (throws)
        for (const Op* unwind : std::exchange(unreached, {})) find_roots(unwind->body(), owner);
      may_throw |= throws;
      add_root(*op, owner);
    }
    return may_throw;
  }

  void add_root(const Op& op, const Value* owner) {
    if (Value* address = ir::written_address(op); address != nullptr && !op.attributes.is_volatile) {
      // A shadow from the pool must be left as it was found, whether or not it is read.
      const Value* root = root_of(address);
      const bool is_own =
          analysis::is_identified(root) && !root->op->is(Kind::Address) && !root->op->is(Kind::ShadowAllocate);
      if (is_own) owner = root;
    } else if (llvm::is_contained({InnerCall::Begins, InnerCall::Ends}, ir::inner_call(op))) {
      // The sweep of a nested derivative does nothing unless it is used.
      if (const Value* sweep = root_of(op.operands[0]); sweep->defined_by(Kind::Local) != nullptr) owner = sweep;
    } else if (!(op.is(Kind::Call) && !op.is_pure()) && !op.is(Kind::Recorded) && !op.is(Kind::Contribute) &&
               !op.attributes.is_volatile) {
      return;
    }
    if (owner != nullptr)
      dependents_[owner].push_back(&op);
    else
      need(&op);
  }

  void need(const Value* value) {
    if (!value->is_constant() && live_.insert(value).second) pending_.push_back(value);
  }

  void need(const Op* op) {
    for (; op != nullptr && live_.insert(op).second; op = op->parent->parent) {
      if (op->is(Kind::Loop)) need(op->body().yields.front());
      if (op->is(Kind::OnUnwind)) need(op->result());
      if (op->is(Kind::Custom) || op->is(Kind::Pullback))
        for (const Value* yield : op->body().yields) need(yield);
      for (const Value* operand : llvm::ArrayRef(op->operands).drop_back(op->is_loop() ? op->initial().size() : 0))
        need(operand);
    }
  }

  void propagate(const Value* value) {
    if (const auto found = dependents_.find(value); found != dependents_.end())
      for (const Op* dependent : found->second) need(dependent);
    const Op* op = value->op != nullptr ? value->op : value->block->parent;
    if (op == nullptr) return;
    need(op);
    if (op->is(Kind::If))
      for (const Block* arm : op->blocks) need(arm->yields[value->index]);
    if (!op->is_loop() || (op->is(Kind::For) && value == op->loop_index())) return;
    const unsigned i = value->index - (value->op == nullptr && op->is(Kind::For) ? 1 : 0);
    need(op->next()[i]);
    // A Loop always runs, so its result does not depend on where it starts unless its body does.
    if (value->op == nullptr || op->is(Kind::For)) need(op->initial()[i]);
  }

  llvm::DenseSet<const void*> live_;
  llvm::SmallVector<const Value*, 32> pending_;
  llvm::DenseMap<const Value*, llvm::SmallVector<const Op*, 2>> dependents_;
};

class Sweeper : public Cloner {
 public:
  Sweeper(Builder& builder, const Liveness& liveness) : Cloner(builder), liveness_(liveness) {}

 private:
  void visit(const Op& op) override {
    if (!liveness_.is_live(&op)) return discard(op.results);
    if (!op.is(Kind::If) && !op.is_loop()) return Cloner::visit(op);

    llvm::SmallVector<unsigned, 4> kept;
    for (const auto [i, result] : llvm::enumerate(op.results))
      if (liveness_.is_live(result) || (op.is_loop() && liveness_.is_live(op.carried()[i]))) kept.push_back(i);
    const auto pick = [&](llvm::ArrayRef<Value*> all) {
      return llvm::map_to_vector<4>(kept, [&](unsigned i) { return all[i]; });
    };
    discard(op.results);
    if (op.is(Kind::If))
      return bind(pick(op.results), rebuild_branch(op, [&](const Block& arm) { return pick(clone_block(arm)); }));
    bind(pick(op.results), rebuild_loop(op, pick((*this)[op.initial()]), [&](llvm::ArrayRef<Value*> given) {
           const unsigned first = op.is(Kind::For) ? 1 : 0;
           Values arguments = llvm::map_to_vector<4>(op.body().arguments,
                                                     [&](const Value* argument) { return b_.zero(argument->type); });
           if (first == 1) arguments[0] = given[0];
           for (const auto [k, i] : llvm::enumerate(kept)) arguments[first + i] = given[first + k];
           const Values all = clone_block(op.body(), arguments);
           Values yields(all.begin(), all.begin() + (1 - first));
           yields.append(pick(llvm::ArrayRef(all).drop_front(1 - first)));
           return yields;
         }));
  }

  void discard(llvm::ArrayRef<Value*> values) {
    for (const Value* value : values) bind(value, b_.zero(value->type));
  }

  const Liveness& liveness_;
};

}  // namespace

void remove_dead_code(Program& program, Function& function) {
  const Liveness liveness(function);
  rewrite<Sweeper>(program, function, /*hoist=*/false, liveness);
}

}  // namespace ebb::transform
