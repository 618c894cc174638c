#include "transform/tune/skip_guards.h"

#include "ir/cloner.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/transpose/tape_plan.h"

namespace ebb::transform {
namespace {

using namespace ir;

// What the test and its branch cost, in guards.
constexpr std::size_t kCostOfTest = 3;
// What a division costs in a chain of adjoints, likewise.
constexpr std::size_t kCostOfDivision = 4;
// The copy of a larger body would cost the host compiler too much.
constexpr std::size_t kLargestBody = 2000;

bool is_guarded(const Op& op) {
  return (op.is(Kind::Scale) || op.is(Kind::Quotient)) && !op.attributes.unguarded && op.result()->type.lanes == 0;
}

/// How one loop's body is split.
class Plan {
 public:
  explicit Plan(const Block& body) : body_(body) {
    rest = llvm::ArrayRef(body.ops).drop_until([](const Op* op) { return is_or_contains(*op, is_guarded); });
    const auto rest_has = [&](auto test) {
      return llvm::any_of(rest, [&](const Op* op) { return is_or_contains(*op, test); });
    };
    if (rest_has([](const Op& op) { return op.may_throw() || op.is(Kind::Dismiss); })) return;
    may_load_ = !rest_has([](const Op& op) {
      return !op.is_pure() && op.blocks.empty() && !op.is(Kind::Load) && !is_linear(op) && !op.is(Kind::TapeRewind);
    });
    later_.insert(rest.begin(), rest.end());
    rest_has([&](const Op& op) {
      guards_ += is_guarded(op) ? 1 : 0;
      if (is_guarded(op) && is_early(op.operands[1])) add(op);
      return false;
    });
    for (const Value* factor : llvm::to_vector(factors)) drop_witnessed(*factor);
  }

  bool pays() const {
    const auto varies = [&](const Value* value) { return body_.encloses(value); };
    const auto tested = static_cast<std::size_t>(llvm::count_if(factors, varies) + llvm::count_if(divisors, varies));
    const std::size_t saved = unguarded.size() + adjoints_.size() + kCostOfDivision * divisors.size();
    return 2 * unguarded.size() > guards_ && saved >= tested + kCostOfTest;
  }

  llvm::ArrayRef<Op*> rest;         ///< From the first guard on.
  llvm::DenseSet<const Op*> moved;  ///< Those of them that give partials, and go before the test.
  llvm::DenseSet<const Op*> unguarded;
  llvm::SetVector<Value*> factors;  ///< All that are to be tested.
  llvm::SetVector<Value*> divisors;

 private:
  // Whether the value can be had before the first guard.
  bool is_early(const Value* value) {
    if (!body_.encloses(value)) return true;
    if (value->block != &body_) return false;
    if (!later_.contains(value->op)) return true;
    if (const auto known = early_.find(value); known != early_.end()) return known->second;
    const Op& op = *value->op;
    const bool can_move =
        !value->type.linear && (op.is_pure() || (op.is(Kind::Load) && may_load_ && !op.attributes.is_volatile));
    const bool result = can_move && llvm::all_of(op.operands, [&](const Value* operand) { return is_early(operand); });
    return early_[value] = result;
  }

  void add(const Op& guard) {
    unguarded.insert(&guard);
    adjoints_.insert(guard.operands[0]);
    (guard.is(Kind::Scale) ? factors : divisors).insert(guard.operands[1]);
    move(*guard.operands[1]);
  }

  void move(const Value& value) {
    if (!later_.contains(value.op) || !moved.insert(value.op).second) return;
    for (const Value* operand : value.op->operands) move(*operand);
  }

  // A sum or a product is finite only if its operands are.
  void drop_witnessed(const Value& witness) {
    const Op* op = witness.op;
    if (op == nullptr || !llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul, Kind::Neg, Kind::Div}, op->kind)) return;
    for (Value* operand : llvm::ArrayRef(op->operands).drop_back(op->is(Kind::Div) ? 1 : 0)) {
      if (!witnessed_.insert(operand).second) continue;
      factors.remove(operand);
      drop_witnessed(*operand);
    }
  }

  const Block& body_;
  bool may_load_ = false;
  std::size_t guards_ = 0;
  llvm::DenseSet<const Op*> later_;
  llvm::DenseMap<const Value*, bool> early_;
  llvm::DenseSet<const Value*> adjoints_;
  llvm::DenseSet<const Value*> witnessed_;
};

class Splitter : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    if (fast_ != nullptr && fast_->unguarded.contains(&op)) {
      Value* partial = op.is(Kind::Scale) ? (*this)[op.operands[1]] : reciprocal(op.operands[1]);
      return bind(op.result(),
                  b_.make(Kind::Scale, op.result()->type, {(*this)[op.operands[0]], partial}, {.unguarded = true}));
    }
    // What is left over by a loop in lanes is too little to matter.
    const llvm::SaveAndRestore nested(is_minor_, is_minor_ || op.attributes.as_written);
    if (!op.is_loop() || is_minor_ || contains(op.body(), [](const Op& inner) { return inner.is_loop(); }) ||
        size_of(op.body()) > kLargestBody)
      return Cloner::visit(op);
    const Plan plan(op.body());
    if (!plan.pays()) return Cloner::visit(op);
    bind(op.results, rebuild_loop(op, (*this)[op.initial()], [&](llvm::ArrayRef<Value*> arguments) {
           bind(op.body().arguments, arguments);
           return split(op.body(), plan);
         }));
  }

  void copy(llvm::ArrayRef<Op*> ops, llvm::function_ref<bool(const Op*)> is_wanted) {
    for (const Op* op : llvm::make_filter_range(ops, is_wanted)) {
      b_.site = op->site;
      visit(*op);
    }
  }

  Values split(const Block& body, const Plan& plan) {
    copy(llvm::ArrayRef(body.ops).drop_back(plan.rest.size()), [](const Op*) { return true; });
    copy(plan.rest, [&](const Op* op) { return plan.moved.contains(op); });
    Values partials = (*this)[plan.factors.getArrayRef()];
    for (const Value* divisor : plan.divisors) partials.push_back(reciprocal(divisor));
    const auto arm = [&](const Plan* fast) {
      const llvm::SaveAndRestore chosen(fast_, fast);
      copy(plan.rest, [&](const Op* op) { return !plan.moved.contains(op); });
      return (*this)[body.yields];
    };
    return b_.branch(
        b_.call(Intrinsic::IsFinite, {sum_of(partials)}), [&] { return arm(&plan); }, [&] { return arm(nullptr); });
  }

  // Those that do not change come first, so that their part of the sum leaves the loop.
  Value* sum_of(Values terms) {
    const auto place = [](const Value* value) {
      return std::pair(value->is_constant() ? 0 : value->block->depth, value->order);
    };
    llvm::sort(terms, [&](const Value* a, const Value* b) { return place(a) < place(b); });
    Value* sum = terms.front();
    for (Value* term : llvm::drop_begin(terms)) sum = b_.add(sum, b_.cast(term, sum->type));
    return sum;
  }

  // It also takes the division out of the chain of adjoints.
  Value* reciprocal(const Value* divisor) {
    return b_.binary(Kind::Div, b_.number(divisor->type, 1), (*this)[divisor]);
  }

  const Plan* fast_ = nullptr;  ///< While the copy with no guards is being made.
  bool is_minor_ = false;
};

}  // namespace

void skip_guards(Program& program, Function& function) { rewrite<Splitter>(program, function, /*hoist=*/true); }

}  // namespace ebb::transform
