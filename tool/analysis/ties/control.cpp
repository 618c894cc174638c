#include "analysis/ties/control.h"

#include "ir/effects.h"
#include "ir/polynomial.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kMostFollowed = 200;
constexpr std::size_t kLargestSearch = 400;
constexpr int kDeepestCondition = 9;

bool is_choice(const Op& op) { return op.is(Kind::If) || op.is(Kind::Select); }

const Block* common_block(const Block* a, const Block* b) {
  while (a != b) {
    if (a->depth < b->depth) std::swap(a, b);
    a = a->parent->parent;
  }
  return a;
}

// Whether it makes a number that is one of a few, such as a sign or a mask, if the operand that it is found by is one.
bool gives_coefficient(const Op& op) {
  const auto is_constant = [](const Value* value) { return value->is_constant(); };
  const auto is_coefficient = [&](const Value* value) {
    const Op* choice = value->defined_by(Kind::Select);
    return is_constant(value) || (choice != nullptr && llvm::all_of(llvm::drop_begin(choice->operands), is_constant));
  };
  if (op.is(Kind::Select)) return llvm::all_of(llvm::drop_begin(op.operands), is_coefficient);
  return !op.result()->type.is_floating() || op.is(Kind::Cast) || op.is(Kind::Neg);
}

bool is_product(const Op& op) { return (op.is(Kind::Mul) || op.is(Kind::Div)) && op.result()->type.is_floating(); }

bool keeps_scale(const Op& op) { return op.is_pure() && (is_product(op) || gives_coefficient(op)); }

// Follows the outcome through bools, through the numbers that stand for jumps, and through what a search has found.
class Follower {
 public:
  Follower(Control& control, const Outline& outline) : control_(control), outline_(outline) {}

  bool run() {
    add(control_.outcome, /*is_direct=*/true);
    for (std::size_t i = 0; i < followed_.size() && i < kMostFollowed; ++i) {
      const Value* value = followed_[i];
      for (const Uses::Use& use : outline_.uses_of(value)) {
        if (use.block != nullptr && use.block->parent == nullptr) return false;
        use.block != nullptr ? yield(value, use) : operand(value, use);
      }
    }
    control_.is_remembered = llvm::any_of(carriers_, [&](const Op* loop) { return !control_.exits.contains(loop); });
    return followed_.size() < kMostFollowed && (is_converted_ || !control_.choices.empty() || !control_.exits.empty());
  }

  llvm::SmallVector<const Op*, 4> members;  ///< All that the region must hold.
  llvm::SmallVector<const Op*, 4> users;    ///< Those that take the outcome itself, or a condition on it.
  bool is_yielded = false;                  ///< So does a block.

 private:
  void add(const Value* value, bool is_direct = false, bool is_found = false) {
    if (value->type.is_floating() || !followed_.insert(value)) return;
    if (is_direct) direct_.insert(value);
    if (is_found) found_.insert(value);
  }

  void yield(const Value* value, const Uses::Use& use) {
    const Op& owner = *use.block->parent;
    is_yielded |= direct_.contains(value);
    members.push_back(&owner);
    if (owner.is(Kind::If)) return add(owner.results[use.index], false, found_.contains(value));
    if (owner.is(Kind::Loop) && use.index == 0) {
      control_.exits.insert(&owner);
      for (const Value* result : owner.results) add(result, false, true);
    } else if (owner.is_loop()) {
      carriers_.push_back(&owner);
      const unsigned i = use.index - (owner.is(Kind::Loop) ? 1 : 0);
      add(owner.results[i]);
      if (!value->type.is_bool() || outline_.uses_of(owner.carried()[i]).empty()) return;
      control_.is_carried = true;
      add(owner.carried()[i]);
    }
  }

  void operand(const Value* value, const Uses::Use& use) {
    const Op& op = *use.op;
    const bool is_direct = direct_.contains(value);
    if (op.is_pure() && op.result()->type.is_bool()) {
      if (is_direct && !llvm::is_contained(control_.conditions, &op)) control_.conditions.push_back(&op);
      return add(op.result(), is_direct);
    }
    const bool passes_on = (op.is(Kind::Select) && use.index > 0) || op.is(Kind::Cast) || op.is(Kind::Offset);
    if (!value->type.is_bool()) return passes_on ? add(op.result(), false, found_.contains(value)) : void();
    members.push_back(&op);
    if (is_direct) users.push_back(&op);
    is_converted_ |= op.is(Kind::Cast);
    if (!is_choice(op) || use.index > 0) return;
    control_.choices.insert(&op);
    for (const auto [i, result] : llvm::enumerate(op.results)) {
      const bool is_jump = result->type.is_integer() && (alternative(op, 0, i)->is_constant() ||  //
                                                         alternative(op, 1, i)->is_constant());
      const bool is_found = (op.is(Kind::Select) && result->type.is_pointer()) ||
                            found_.contains(alternative(op, 0, i)) || found_.contains(alternative(op, 1, i));
      if (result->type.is_bool() || is_jump || is_found) add(result, false, is_found);
    }
  }

  Control& control_;
  const Outline& outline_;
  llvm::SetVector<const Value*> followed_;
  llvm::DenseSet<const Value*> direct_;
  llvm::DenseSet<const Value*> found_;
  llvm::SmallVector<const Op*, 2> carriers_;
  bool is_converted_ = false;  ///< To a number.
};

const Block* common_block(const Block* start, llvm::ArrayRef<const Op*> ops) {
  for (const Op* op : ops) start = common_block(start, op->parent);
  return start;
}

// The operation of the block that is, or holds, the use. Null if the block itself yields the value.
const Op* user_in(const Block& block, const Uses::Use& use) {
  return use.block == &block ? nullptr : holder_in(block, use.block != nullptr ? *use.block->parent : *use.op);
}

std::optional<bool> lean(const Control& control, const Value* condition, bool holds, int depth) {
  const Op* op = condition->op;
  if (condition == control.outcome) return holds;
  if (condition->is_constant() || depth == 0) return std::nullopt;
  const auto of = [&](const Value* value) { return lean(control, value, holds, depth - 1); };
  if (op == nullptr) {
    const Op* loop = condition->block->parent;
    return loop != nullptr && loop->is(Kind::Loop) ? of(loop->next()[condition->index]) : std::nullopt;
  }
  if (!is_choice(*op) && !llvm::is_contained({Kind::Not, Kind::And, Kind::Or}, op->kind)) return std::nullopt;
  const auto taken = of(op->operands[0]);
  if (op->is(Kind::Not)) return taken ? std::optional(!*taken) : std::nullopt;
  if (!is_choice(*op)) return taken ? taken : of(op->operands[1]);
  for (const unsigned arm : {0U, 1U}) {
    const Value* given = alternative(*op, arm, condition->index);
    if (taken == (arm == 0) && given->is_constant()) return !given->is_zero();
    if (taken == (arm == 1) && given->is_constant()) return given->is_zero();
    if (const auto inner = of(given)) return inner;
  }
  return std::nullopt;
}

}  // namespace

Outline::Outline(const Block& body) : uses_(body) {
  walk(body, [&](const Op& op) { numbers_.try_emplace(&op, numbers_.size()); });
}

llvm::ArrayRef<Op*> Outline::from(const Op& op) const {
  const llvm::ArrayRef<Op*> ops = op.parent->ops;
  return ops.drop_front(llvm::partition_point(ops, [&](const Op* other) { return precedes(*other, op); }) -
                        ops.begin());
}

const Op* holder_in(const Block& block, const Op& op) {
  const Op* holder = &op;
  while (holder != nullptr && holder->parent != &block) holder = holder->parent->parent;
  return holder;
}

bool depends(const Value* value, llvm::function_ref<bool(const Value*)> test) {
  llvm::SetVector<const Value*> seen;
  seen.insert(value);
  for (std::size_t i = 0; i < seen.size() && i < kLargestSearch; ++i) {
    if (test(seen[i])) return true;
    const Op* op = seen[i]->op;
    if (op == nullptr || op->is(Kind::Load)) continue;
    seen.insert(op->operands.begin(), op->operands.end());
    for (const Block* block : op->blocks) seen.insert(block->yields.begin(), block->yields.end());
  }
  return false;
}

bool is_same_address(Value* a, Value* b) {
  if (a == b) return true;
  // Each arm of a branch may have loaded a vector's pointer for itself.
  const Value* root = root_of(a);
  const Value* other = root_of(b);
  const bool is_same_global = root->defined_by(Kind::Address) != nullptr &&
                              other->defined_by(Kind::Address) != nullptr &&
                              root->op->attributes == other->op->attributes;
  return (is_same_global || is_same(root, other)) && Polynomial::offset_of(a) == Polynomial::offset_of(b);
}

bool is_loaded_from(const Value* value, Value* address) {
  return value->defined_by(Kind::Load) != nullptr && is_same_address(value->op->operands[0], address);
}

bool is_same(const Value* a, const Value* b) {
  return a == b || (b->defined_by(Kind::Load) != nullptr && is_loaded_from(a, b->op->operands[0]));
}

Mathematics applied_by(const Op* op) {
  if (op != nullptr && op->is(Kind::Custom)) op = op->operands[0]->op;
  return op != nullptr ? mathematics_of(*op) : Mathematics();
}

bool has_counter(const Op& loop) {
  return llvm::any_of(loop.body().ops,
                      [](const Op* op) { return is_comparison(*op) && !op->operands[0]->type.is_floating(); });
}

Value* alternative(const Op& choice, unsigned arm, unsigned result) {
  return choice.is(Kind::If) ? choice.blocks[arm]->yields[result] : choice.operands[1 + arm];
}

std::optional<Control> Control::of(const Value* outcome, const Outline& outline) {
  Control control{outcome, outcome->op, outcome->op, outcome->op};
  Follower follower(control, outline);
  if (!follower.run()) return std::nullopt;
  const auto is_earlier = [&](const Op* a, const Op* b) { return outline.precedes(*a, *b); };
  // It may have been hoisted, far from where it matters.
  if (!follower.is_yielded)
    control.first = holder_in(*common_block(follower.users.front()->parent, follower.users),
                              **llvm::min_element(follower.users, is_earlier));
  llvm::erase_if(control.conditions, [&](const Op* condition) {
    return !is_earlier(condition, control.first) || holder_in(*condition->parent, *control.first) == nullptr;
  });
  llvm::sort(control.conditions, is_earlier);
  const Block& top = *common_block(control.first->parent, follower.members);
  control.last = holder_in(top, **llvm::max_element(follower.members, is_earlier));
  control.find_results(outline);
  return control;
}

void Control::find_results(const Outline& outline) {
  const auto is_later = [&](const Uses::Use& use) {
    const Op* user = user_in(*last->parent, use);
    return user == nullptr || outline.precedes(*last, *user);
  };
  results.clear();
  for_each_op(outline, [&](const Op& op) {
    for (Value* result : op.results)
      if (result != outcome && llvm::any_of(outline.uses_of(result), is_later)) results.push_back(result);
  });
}

// A sign that does not change in a loop has been hoisted, and has left its products there.
void Control::move_to_products(const Outline& outline) {
  llvm::SetVector<const Op*> scaled;
  llvm::SmallVector<Uses::Use, 4> ends;
  for (std::size_t i = 0; i <= scaled.size(); ++i) {
    if (i == kMostFollowed) return;
    for (const Uses::Use& use : outline.uses_of(i == 0 ? outcome : scaled[i - 1]->result()))
      use.block == nullptr&& keeps_scale(*use.op) ? (void)scaled.insert(use.op) : ends.push_back(use);
  }
  const Block* block = nullptr;
  for (const Uses::Use& use : ends) {
    const Block* own = use.block != nullptr ? use.block : use.op->parent;
    block = block != nullptr ? common_block(block, own) : own;
  }
  if (block == nullptr || block->depth <= last->parent->depth || !scaled.contains(last)) return;
  const auto start = llvm::find_if(block->ops, [&](const Op* op) { return scaled.contains(op); });
  const auto is_earlier = [&](const Op* op) { return op != nullptr && outline.precedes(*op, **start); };
  if (start == block->ops.end() ||
      llvm::any_of(ends, [&](const auto& use) { return is_earlier(user_in(*block, use)); }))
    return;
  first = last = *start;
  conditions.clear();
  for (const Op* op : scaled)
    if (is_earlier(op) && holder_in(*op->parent, *first) != nullptr) conditions.push_back(op);
  llvm::sort(conditions, [&](const Op* a, const Op* b) { return outline.precedes(*a, *b); });
}

void Control::take_in_products(const Outline& outline) {
  if (first->parent != last->parent || !exits.empty()) return;
  move_to_products(outline);
  llvm::DenseSet<const Value*> scaled{outcome};
  const auto is_scaled = [&](const Value* value) { return scaled.contains(value); };
  const auto take_in = [&](const Op* op) {
    scaled.insert(op->result());
    if (!is_product(*op)) return;
    llvm::copy_if(op->operands, std::back_inserter(factors), std::not_fn(is_scaled));
    if (outline.precedes(*last, *op)) last = op;
  };
  llvm::for_each(conditions, take_in);
  // The factors can then be computed again, to see whether the products agree only by chance.
  const auto is_simple = [](const Op* op) { return op->is_pure() || op->is(Kind::Custom) || op->is(Kind::Load); };
  for (const Op* op : outline.from(*first).take_front(kMostFollowed).take_while(is_simple))
    if (llvm::any_of(op->operands, is_scaled) && keeps_scale(*op)) take_in(op);
  find_results(outline);
}

llvm::ArrayRef<Op*> Control::extend(const Outline& outline) {
  const Op* end = last;
  llvm::SetVector<const Value*> chosen;
  const auto add = [&](const Op& op) {
    for (const Value* result : op.results)
      if (!result->type.is_floating()) chosen.insert(result);
  };
  for (const Value* result : results)
    if (!result->type.is_floating() && (is_choice(*result->op) || exits.contains(result->op))) chosen.insert(result);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    for (const Uses::Use& use : outline.uses_of(chosen[i])) {
      const Op* user = user_in(*last->parent, use);
      if (user == nullptr || i == kMostFollowed) return {};
      if (!user->is(Kind::Free) && outline.precedes(*end, *user)) end = user;
      add(*user);
    }
  }
  const llvm::ArrayRef<Op*> later = outline.from(*last).drop_front();
  last = end;
  find_results(outline);
  // Which memory is freed makes no difference.
  llvm::erase_if(results, [&](const Value* result) { return chosen.contains(result); });
  return later.take_until([&](const Op* op) { return outline.precedes(*end, *op); });
}

void Control::for_each_op(const Outline& outline, llvm::function_ref<void(const Op&)> visit) const {
  for (const Op* op : outline.from(*holder_in(*last->parent, *first))) {
    visit(*op);
    if (op == last) break;
  }
}

std::optional<bool> Control::leaning(const Value* condition, bool holds) const {
  return lean(*this, condition, holds, kDeepestCondition);
}

llvm::SmallVector<unsigned, 2> Control::arms(const Op& choice, bool holds) const {
  if (const auto taken = leaning(choice.operands[0], holds)) return {*taken ? 0U : 1U};
  return {0U, 1U};
}

}  // namespace ebb::analysis
