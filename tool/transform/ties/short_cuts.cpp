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

class Rewriter : public Cloner {
 public:
  Rewriter(Builder& builder, const TieContext& context, const analysis::Outline& outline,
           llvm::ArrayRef<Equality> equalities, std::size_t size)
      : Cloner(builder),
        module_(context.module),
        activity_(context.activity),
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
    b_.site = control.comparison->site;
    Value* outcome = (*this)[control.comparison->result()];
    Value* is_special = b_.boolean(false);
    b_.program().remark_on_tie(*control.comparison,
                               equality.purpose == Equality::Purpose::Key
                                   ? "an equal key is set all the same"
                                   : "on equality, the general path is taken if it gives the same values");
    if (equality.purpose == Equality::Purpose::ShortCut) {
      const auto differ = [&] { return Values{b_.logical_not(paths_agree(equality))}; };
      is_special = b_.branch(equality.general ? b_.logical_not(outcome) : outcome, differ, [&] {
                       return Values{b_.boolean(false)};
                     }).front();
    }
    bind(control.comparison->result(), equality.general ? b_.logical_not(is_special) : is_special);
    for (const Op* condition : control.conditions) Cloner::visit(*condition);
  }

  // Updates in one arm, as of `y[i] += w * x[i]`, need no record: the paths agree only if none changes anything.
  std::optional<DryRun::Stores> plan(const Control& control) {
    llvm::SmallPtrSet<const Block*, 2> arms;
    std::size_t size = 0;
    bool only_updates = true;
    const auto note = [&](const Op& op) {
      ++size;
      if (op.is(Kind::Local) || op.is(Kind::Allocate)) only_updates = false;
      if (written_address(op) == nullptr && !(calls_body(op) && !op.attributes.only_reads)) return false;
      const Op* arm = &op;
      while (arm != nullptr && !control.choices.contains(arm->parent->parent)) arm = arm->parent->parent;
      const Op* update = op.is(Kind::Store) ? op.operands[1]->op : nullptr;
      only_updates = only_updates && arm != nullptr && update != nullptr &&
                     llvm::any_of(update->operands,
                                  [&](const Value* term) { return analysis::is_loaded_from(term, op.operands[0]); });
      if (arm != nullptr) arms.insert(arm->parent);
      return false;
    };
    control.for_each_op(outline_, [&](const Op& op) { is_or_contains(op, note); });
    const bool needs_record = !only_updates || arms.size() > 1;
    if (size > budget_ || (needs_record && module_.form.on_device)) return std::nullopt;
    budget_ -= size;
    return needs_record ? DryRun::Stores::Recorded : DryRun::Stores::Unchanged;
  }

  Values follow(DryRun& run, const Control& control, bool outcome) {
    run.force(*control.comparison, b_.boolean(outcome));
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
    const auto stores = plan(equality.control);
    if (!stores) {
      b_.program().remark_on_tie(*equality.control.comparison, "but that path is too long to try");
      return b_.boolean(false);
    }
    const bool is_recorded = stores == DryRun::Stores::Recorded;
    DryRun general(b_, *this, module_, activity_, *stores);
    if (is_recorded) b_.call(Intrinsic::BeginTrial, {});
    for (const Op* rule : equality.rules) general.require_finite_slopes(*rule);
    const Values expected = follow(general, equality.control, equality.general);
    const auto compare = [&] {
      DryRun special(b_, *this, module_, activity_, *stores);
      if (is_recorded) b_.call(Intrinsic::SwitchTrial, {});
      for (const auto [a, b] : llvm::zip_equal(expected, follow(special, equality.control, !equality.general)))
        special.require(special.agree(a, b));
      if (is_recorded) special.require(b_.call(Intrinsic::TrialsAgree, {}));
      return Values{special.ok()};
    };
    return b_.branch(general.ok(), compare, [&] { return Values{b_.boolean(false)}; }).front();
  }

  Module& module_;
  const analysis::Activity& activity_;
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
