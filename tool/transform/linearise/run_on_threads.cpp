#include "transform/linearise/run_on_threads.h"

#include "analysis/loops/teams.h"
#include "ir/cloner.h"
#include "llvm/Support/SaveAndRestore.h"
#include "transform/linearise/linear_memory.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::SharedShadow;

// Computes, for one share, values that the team's body would.
class Forecaster : public Cloner {
 public:
  Forecaster(Builder& builder, const Op& team, const Cloner& outside, Value* share)
      : Cloner(builder), team_(team), outside_(outside) {
    bind(team.loop_index(), share);
  }

  Value* compute(Value* value) {
    if (is_bound(value)) return (*this)[value];
    if (!team_.body().encloses(value)) {
      bind(value, outside_[value]);
    } else {
      for (Value* operand : value->op->operands) compute(operand);
      visit(*value->op);
    }
    return (*this)[value];
  }

 private:
  const Op& team_;
  const Cloner& outside_;
};

class Threader : public Cloner {
 public:
  Threader(Builder& builder, const Function& function, bool is_transposed)
      : Cloner(builder), uses_(function.body()), aliasing_(function.body()), is_transposed_(is_transposed) {}

 private:
  void visit(const Op& op) override {
    if (op.attributes.team) return team(op);
    const auto shift = shifts_.find(&op);
    if (shift == shifts_.end()) return Cloner::visit(op);
    const Value* address = op.operands[op.is(Kind::Copy) ? 1 : 0];
    Value* shared = (*this)[address];
    bind(address, b_.offset(shared, shift->second.first, shift->second.second));
    Cloner::visit(op);
    bind(address, shared);
  }

  void team(const Op& op) {
    const analysis::TeamPlan plan(op, uses_, aliasing_, is_transposed_);
    const llvm::StringRef obstacle = is_in_team_ ? "it is inside another parallel loop" : plan.obstacle();
    if (op.attributes.deferred || !op.attributes.fused || contains(op.body(), reads_tangent))
      b_.program().remark(op, obstacle.empty() ? llvm::Twine("it runs on several threads")
                                               : "it runs on one thread at a time: " + obstacle);
    if (!obstacle.empty()) return Cloner::visit(op);
    Value* copies = plan.shadows().empty() ? nullptr : hand_out_copies(op, plan.shadows());
    // Only the run can tell whether copies will do. It says so by the index that it gives the first share.
    Value* first = copies != nullptr ? b_.call(Intrinsic::FirstShare, {plan_}) : b_.index(0);
    Attributes attributes = op.attributes;
    attributes.parallel = true;
    attributes.adds_later = plan.adds_later();
    const llvm::SaveAndRestore inside(is_in_team_, true);
    b_.site = op.site;
    const auto share = [&](llvm::ArrayRef<Value*> given) {
      Values arguments(given);
      arguments.front() = b_.sub(given.front(), first);
      for (const auto [i, shadow] : llvm::enumerate(plan.shadows())) {
        if (!shadow.read) continue;
        Value* shift =
            b_.call(Intrinsic::ShiftToCopy, {plan_, arguments.front(), b_.index(static_cast<std::int64_t>(i))});
        shift->name = "to_own_copy";
        for (const Op* access : shadow.accesses) shifts_[access] = {shift, shadow.read->size()};
      }
      return clone_block(op.body(), arguments);
    };
    bind(op.results,
         b_.counted(first, b_.add(first, (*this)[op.operands[1]]), (*this)[op.initial()], share, attributes));
    if (copies != nullptr) b_.call(Intrinsic::ReleaseShadow, {copies});
  }

  static bool reads_tangent(const Op& op) { return !op.results.empty() && op.result()->type.linear; }

  // Gives the buffer that holds them.
  Value* hand_out_copies(const Op& team, llvm::ArrayRef<SharedShadow> shadows) {
    Value* shares = (*this)[team.operands[1]];
    plan_ = b_.call(Intrinsic::StartCopies, {shares, b_.index(std::ssize(shadows))});
    plan_->name = "copies";
    b_.counted(b_.index(0), shares, {}, [&](llvm::ArrayRef<Value*> share) {
      Forecaster early(b_, team, *this, share.front());
      for (const auto [i, shadow] : llvm::enumerate(shadows)) {
        const Values common{plan_, share.front(), b_.index(static_cast<std::int64_t>(i)),
                            b_.index(shadow.read ? shadow.read->size() : 0), early.compute(shadow.root)};
        if (!shadow.is_bounded) b_.call(Intrinsic::ReachAll, common);
        for (const SharedShadow::Extreme& extreme : shadow.extremes) {
          Values arguments = common;
          for (const std::int64_t constant : {extreme.least, extreme.most})
            arguments.push_back(
                (extreme.start + Polynomial(constant)).build(b_, [&](Value* factor) { return early.compute(factor); }));
          b_.call(Intrinsic::ReachBetween, arguments);
        }
      }
      return Values{};
    });
    Value* bytes = b_.call(Intrinsic::DecideCopies, {plan_});
    Value* buffer = b_.append(Kind::ShadowAllocate, {kPointer}, {bytes}, {.clears_itself = true})->result();
    b_.call(Intrinsic::PlaceCopies, {plan_, buffer});
    b_.append(Kind::Recorded, {}, {plan_});
    return buffer;
  }

  analysis::Uses uses_;
  analysis::Aliasing aliasing_;
  bool is_transposed_;
  bool is_in_team_ = false;
  Value* plan_ = nullptr;
  /// How far each shared read is moved, in elements of what size.
  llvm::DenseMap<const Op*, std::pair<Value*, std::int64_t>> shifts_;
};

}  // namespace

void run_on_threads(Program& program, Function& function, bool is_transposed) {
  const Function original = function;
  if (contains(original.body(), [](const Op& op) { return op.attributes.team; }))
    rewrite<Threader>(program, function, /*hoist=*/false, original, is_transposed);
}

}  // namespace ebb::transform
