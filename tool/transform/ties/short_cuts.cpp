#include "transform/ties/short_cuts.h"

#include "analysis/ties/equalities.h"
#include "transform/ties/dry_run.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Control;
using analysis::Equality;

// The dry runs of a function may add this many operations, and as many again as it has.
constexpr std::size_t kLeastBudget = 4000;

constexpr std::size_t kMostHeld = 16;

// The arm of the innermost choice that holds the operation, or null.
const Block* arm_of(const Control& control, const Op& op) {
  const Op* holder = &op;
  while (holder != nullptr && !control.choices.contains(holder->parent->parent)) holder = holder->parent->parent;
  return holder != nullptr ? holder->parent : nullptr;
}

// As in `y[i] += w * x[i]`. If only one path has such updates, the paths agree where none changes anything.
bool updates_beside(const Control& control, const Op& op, const Op& other) {
  const Op* update = op.is(Kind::Store) ? op.operands[1]->op : nullptr;
  return update != nullptr && arm_of(control, op) != nullptr && arm_of(control, op) == arm_of(control, other) &&
         llvm::any_of(update->operands,
                      [&](const Value* term) { return analysis::is_loaded_from(term, op.operands[0]); });
}

bool is_one_scalar(const Control& control, const Op& op) {
  for (const Block* block = op.parent; block != control.last->parent; block = block->parent->parent)
    if (!block->parent->is(Kind::If)) return false;
  return op.is(Kind::Store) && !op.operands[1]->type.is_pointer();
}

const char* remark_on(Equality::Purpose purpose) {
  switch (purpose) {
    case Equality::Purpose::ShortCut: return "on equality, the general path is taken if it gives the same values";
    case Equality::Purpose::Key: return "an equal key is set all the same, unless that is seen to change a value";
    case Equality::Purpose::Side:
      return "at a tie, this takes the side of an earlier test if that gives the same values";
  }
  llvm_unreachable("a purpose without a remark");
}

class Rewriter : public Cloner {
 public:
  Rewriter(Builder& builder, const TieContext& context, const analysis::Outline& outline,
           llvm::ArrayRef<Equality> equalities, std::size_t size)
      : Cloner(builder),
        module_(context.module),
        activity_(context.activity),
        mod_ref_(context.mod_ref),
        outline_(outline),
        budget_(kLeastBudget + size) {
    for (const Equality& equality : equalities) at_[equality.control.first].push_back(&equality);
  }

 private:
  void visit(const Op& op) override {
    const llvm::ArrayRef<const Equality*> here = at_.contains(&op) ? at_[&op] : llvm::ArrayRef<const Equality*>();
    for (const Equality* equality : here)
      if (equality->control.comparison != &op) decide(*equality);
    b_.site = op.site;
    Cloner::visit(op);
    for (const Equality* equality : here)
      if (equality->control.comparison == &op) decide(*equality);
  }

  void decide(const Equality& equality) {
    const Control& control = equality.control;
    b_.site = equality.test->site;
    b_.program().remark_on_tie(*equality.test, remark_on(equality.purpose));
    const auto against_general = [&](Value* value) { return equality.general ? b_.logical_not(value) : value; };
    Value* is_special = against_general((*this)[control.outcome]);
    if (equality.purpose == Equality::Purpose::Side) {
      Value* is_tie = b_.make(Kind::Eq, kBool, (*this)[equality.test->operands], {.settled = true});
      Value* agree = only_if(is_tie, [&] { return paths_agree(equality); });
      is_special = b_.binary(Kind::And, is_special, b_.logical_not(agree));
    } else {
      is_special = only_if(is_special, [&] {
        return equality.purpose == Equality::Purpose::Key ? paths_differ(equality)
                                                          : b_.logical_not(paths_agree(equality));
      });
    }
    bind(control.outcome, against_general(is_special));
    for (const Op* condition : control.conditions) Cloner::visit(*condition);
  }

  // Only a record needs the runtime, which keeps a loop round the test from being vectorised.
  std::optional<DryRun::Stores> plan(const Equality& equality, llvm::SmallVectorImpl<const Op*>& writes) {
    const Control& control = equality.control;
    std::size_t size = 0;
    control.for_each_op(outline_, [&](const Op& top) {
      is_or_contains(top, [&](const Op& op) {
        ++size;
        const bool writes_some = calls_body(op) && !mod_ref_.of(op).written.objects().empty();
        if (written_address(op) != nullptr || writes_some || op.is(Kind::Local) || op.is(Kind::Allocate))
          writes.push_back(&op);
        return false;
      });
    });
    if (size > budget_) return std::nullopt;
    budget_ -= size;
    // That would not tell a run that fails from one that differs.
    const bool may_be_unchanged = equality.purpose != Equality::Purpose::Key;
    if (llvm::all_of(writes,
                     [&](const Op* op) { return may_be_unchanged && updates_beside(control, *op, *writes.front()); }))
      return DryRun::Stores::Unchanged;
    if (writes.size() <= kMostHeld && llvm::all_of(writes, [&](const Op* op) { return is_one_scalar(control, *op); }))
      return DryRun::Stores::Held;
    return module_.form.on_device ? std::nullopt : std::optional(DryRun::Stores::Recorded);
  }

  // Nothing but the terms of a running sum can differ.
  void start_sums_at_zero(DryRun& run, const Control& control) const {
    const Op& choice = *control.first;
    if (&choice != control.last || !choice.is(Kind::If)) return;
    for (const Value* result : choice.results) {
      const Value* start = result->type.is_floating() ? analysis::likely_start(choice, result->index) : nullptr;
      const auto is_compared = [&](const Value* value) { return value == start; };
      if (analysis::is_running_sum(choice, result->index, start, outline_.uses()) &&
          !analysis::depends(control.outcome, is_compared))
        run.assume(start, b_.zero(start->type));
    }
  }

  Values follow(DryRun& run, const Control& control, bool outcome) {
    start_sums_at_zero(run, control);
    run.force(control.outcome, b_.boolean(outcome));
    for (const Op* condition : control.conditions) run.run(*condition);
    llvm::ArrayRef<Op*> rest = outline_.from(*control.first);
    for (const Block* block = control.first->parent; block != control.last->parent; block = block->parent->parent) {
      for (const Op* op : rest) run.run(*op);
      run.leave(*block);
      rest = outline_.from(*block->parent).drop_front();
    }
    for (const Op* op : rest.take_until([&](const Op* later) { return outline_.precedes(*control.last, *later); }))
      run.run(*op);
    return run.copies_of(control.results);
  }

  Value* paths_agree(const Equality& equality) {
    llvm::SmallVector<const Op*> writes;
    const auto stores = plan(equality, writes);
    if (!stores) {
      b_.program().remark_on_tie(*equality.test, "but that path is too long to try");
      return b_.boolean(false);
    }
    if (stores != DryRun::Stores::Held) writes.clear();
    Value* agree = compare_paths(equality, *stores, writes, {});
    const analysis::Probes probes =
        analysis::find_probes(equality.control, equality.general, activity_, mod_ref_, outline_);
    return probes.empty() ? agree : only_if(agree, [&] { return compare_paths(equality, *stores, writes, probes); });
  }

  // A setter may do more than a dry run can, such as notify its observers. It then has the benefit of the doubt.
  Value* paths_differ(const Equality& equality) {
    llvm::SmallVector<const Op*> writes;
    const auto stores = plan(equality, writes);
    if (stores != DryRun::Stores::Held) writes.clear();
    return stores ? compare_paths(equality, *stores, writes, {}) : b_.boolean(false);
  }

  Value* only_if(Value* condition, llvm::function_ref<Value*()> then) {
    return b_.branch(condition, [&] { return Values{then()}; }, [&] { return Values{b_.boolean(false)}; }).front();
  }

  // Whether both can be run, and then agree; or for a key, differ.
  Value* compare_paths(const Equality& equality, DryRun::Stores stores, llvm::ArrayRef<const Op*> held,
                       const analysis::Probes& probes) {
    const bool is_recorded = stores == DryRun::Stores::Recorded;
    const bool is_key = equality.purpose == Equality::Purpose::Key;
    const auto prepare = [&](DryRun& run, Intrinsic trial) {
      if (!probes.empty()) run.probe(probes);
      if (is_key) run.pass_over_flags();
      for (const Op* store : held) run.hold(*store);
      if (is_recorded) b_.call(trial, {});
    };
    DryRun general(b_, *this, module_, activity_, stores);
    prepare(general, Intrinsic::BeginTrial);
    if (probes.empty())
      for (const Op* rule : equality.rules) general.require_finite_slopes(*rule);
    const Values expected = follow(general, equality.control, equality.general);
    return only_if(general.ok(), [&] {
      DryRun special(b_, *this, module_, activity_, stores);
      prepare(special, Intrinsic::SwitchTrial);
      const Values found = follow(special, equality.control, !equality.general);
      Value* has_run = special.ok();
      for (const auto [a, b] : llvm::zip_equal(expected, found)) special.require(special.agree(a, b));
      special.require_same_cells(general);
      if (is_recorded) special.require(b_.call(Intrinsic::TrialsAgree, {}));
      return is_key ? b_.binary(Kind::And, has_run, b_.logical_not(special.ok())) : special.ok();
    });
  }

  Module& module_;
  const analysis::Activity& activity_;
  const analysis::ModRef& mod_ref_;
  const analysis::Outline& outline_;
  std::size_t budget_;
  llvm::DenseMap<const Op*, llvm::SmallVector<const Equality*, 1>> at_;
};

}  // namespace

bool take_general_paths(const TieContext& context, Function& function) {
  Module& module = context.module;
  const Function original = function;
  const analysis::Outline outline(original.body());
  const std::vector<Equality> equalities =
      analysis::find_equalities(module, function, context.activity, context.mod_ref, outline);
  if (equalities.empty()) return false;
  rewrite<Rewriter>(module.program(), function, /*hoist=*/false, context, outline, equalities,
                    size_of(original.body()));
  return true;
}

}  // namespace ebb::transform
