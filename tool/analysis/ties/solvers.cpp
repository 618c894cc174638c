#include "analysis/ties/solvers.h"

namespace ebb::analysis {
namespace {

using namespace ir;

Value* residual_of(Value* magnitude) {
  const Op* op = magnitude->op;
  if (op == nullptr) return magnitude;
  if (op->is(Kind::Mul) && op->operands[0] == op->operands[1]) return residual_of(op->operands[0]);
  const bool is_magnitude = (applied_by(op).is_length || applied_by(op).is_root) && inputs_of(*op).size() == 1;
  return is_magnitude ? residual_of(inputs_of(*op).front()) : magnitude;
}

ToleranceTest test_of(const Op& comparison, bool converged) {
  const bool is_order = comparison.is(Kind::Lt) || comparison.is(Kind::Le);
  const unsigned small = !is_order || converged ? 0 : 1;
  return {&comparison, converged, comparison.operands[small], comparison.operands[1 - small],
          residual_of(comparison.operands[small])};
}

// No constant that is large, or not positive, is a tolerance.
bool may_be_tolerance(const Value* value) {
  return !value->is_constant() ||
         (!value->as_float().isNegative() && !value->as_float().isZero() && ilogb(value->as_float()) < -6);
}

class Finder {
 public:
  Finder(const Function& function, const Activity& activity, const ModRef& mod_ref)
      : outline_(function.body()), activity_(activity), mod_ref_(mod_ref) {
    std::vector<Control> others;
    walk_forward(function.body(), [&](const Op& op) {
      if (!is_comparison(op) || op.attributes.settled ||
          llvm::none_of(op.operands, [&](const Value* side) { return activity.is_varied(side); }))
        return;
      if (auto control = Control::of(op.result(), outline_); control && !add_test(*control)) others.push_back(*control);
    });
    if (!found.loops.empty())
      for (const Control& control : others)
        for (const Op* choice : control.choices) add_bypass(control, *choice);
  }

  Solvers found;

 private:
  bool is_active_write(const Op& op) const {
    if (op.is(Kind::Store)) return activity_.is_active(op.operands[1]);
    return (op.is(Kind::Copy) || op.is(Kind::Call)) && activity_.is_any_active(mod_ref_.of(op).written.floats);
  }

  bool writes_active(const Op& op) const {
    return is_or_contains(op, [&](const Op& nested) { return is_active_write(nested); });
  }

  // A residual follows the loop's state. What follows its counter is data, such as a pivot.
  static bool follows_state(const Value* magnitude, const Op& loop) {
    const auto is_carried = [&](const Value* value) { return llvm::is_contained(loop.carried(), value); };
    const auto is_counter = [&](const Value* value) {
      return is_carried(value) && !(value->type.is_pointer() && is_carried(loop.next()[value->index]));
    };
    const auto is_data = [&](const Value* value) {
      return value->defined_by(Kind::Load) != nullptr && depends(value->op->operands[0], is_counter);
    };
    return loop.body().encloses(magnitude) && !depends(magnitude, is_data);
  }

  // Whether a value that the loop gives is new in the iteration that ends it.
  static bool is_stepped(const Control& control, const Value* value, const ToleranceTest& test, const Op& loop) {
    const Op* op = value->op;
    if (op == nullptr || !loop.body().encloses(value) || value == test.magnitude || value == test.residual)
      return false;
    if (!op->is(Kind::If) && !op->is(Kind::Select)) return true;
    return llvm::any_of(control.arms(*op, test.converged), [&](unsigned arm) {
      return is_stepped(control, alternative(*op, arm, value->index), test, loop);
    });
  }

  bool add_test(const Control& control) {
    const Op& comparison = *control.comparison;
    if (control.exits.empty() || (!comparison.is(Kind::Lt) && !comparison.is(Kind::Le))) return false;
    const Op& loop = *control.exits.front();
    const auto goes_on = control.leaning(loop.body().yields.front(), true);
    if (!goes_on || !loop.body().encloses(comparison.result())) return false;
    const ToleranceTest test = test_of(comparison, !*goes_on);
    const auto is_active = [&](const Value* value) { return activity_.is_active(value); };
    const bool solves_in_place = writes_active(loop);
    if (!activity_.is_varied(test.magnitude) || !may_be_tolerance(test.tolerance) ||
        !follows_state(test.magnitude, loop) || !(solves_in_place || llvm::any_of(loop.results, is_active)))
      return false;

    Solver& solver = found.loops[&loop];
    solver.tests.push_back(test);
    solver.solves_in_place = solves_in_place;
    solver.has_effects = contains(loop.body(), [&](const Op& op) {
      const Effects effects = mod_ref_.of(op);
      return !op.parent->diverges() && (effects.is_external || !effects.written.objects().empty());
    });
    const auto steps_in_place = [&](const Op* choice) { return is_within(*choice, loop) && writes_active(*choice); };
    const auto is_new = [&](const Value* result) {
      return is_active(result) && is_stepped(control, loop.next()[result->index], test, loop);
    };
    solver.lags |= control.is_carried;
    solver.steps_first &= control.is_carried || (solves_in_place ? llvm::none_of(control.choices, steps_in_place)
                                                                 : llvm::any_of(loop.results, is_new));
    return true;
  }

  void add_bypass(const Control& control, const Op& choice) {
    const auto taken = control.leaning(choice.operands[0], true);
    if (!choice.is(Kind::If) || !taken) return;
    const auto is_solver = [&](const Op& op) { return found.loops.contains(&op); };
    const unsigned solving = contains(*choice.blocks[0], is_solver) ? 0 : 1;
    const Block& bypass = *choice.blocks[1 - solving];
    if (!contains(*choice.blocks[solving], is_solver) || bypass.diverges()) return;
    const Op& comparison = *control.comparison;
    const ToleranceTest test = test_of(comparison, *taken == (solving == 1));
    const bool is_tight = comparison.is(Kind::Eq) || comparison.is(Kind::Ne)
                              ? test.converged == comparison.is(Kind::Eq) && test.tolerance->equals(0)
                              : may_be_tolerance(test.tolerance);
    // A short series for small arguments computes its result, and tests the argument itself.
    const auto computes = [&](const Op& op) {
      return !op.is(Kind::Load) && llvm::any_of(op.results, [&](const Value* v) { return activity_.is_active(v); });
    };
    const Op* source = test.residual->op;
    const bool is_residual = source != nullptr && (test.is_signed() || source->is(Kind::For) ||
                                                   source->is(Kind::Call) || source->is(Kind::Add));
    if (!is_tight || !is_residual || !activity_.is_varied(test.magnitude) || contains(bypass, computes) ||
        llvm::is_contained(bypass.yields, test.residual))
      return;
    const auto solves_in_place = [&](const Op& op) { return is_solver(op) && found.loops[&op].solves_in_place; };
    found.bypasses.try_emplace(&bypass, Bypass{test, contains(*choice.blocks[solving], solves_in_place)});
  }

  Outline outline_;
  const Activity& activity_;
  const ModRef& mod_ref_;
};

}  // namespace

bool ToleranceTest::is_signed() const {
  const Op* op = residual->op;
  const auto is_square = [](const Value* term) { return residual_of(const_cast<Value*>(term)) != term; };
  return op != nullptr && (op->is(Kind::Sub) || (op->is(Kind::Add) && llvm::none_of(op->operands, is_square)));
}

Solvers find_solvers(const Function& function, const Activity& activity, const ModRef& mod_ref) {
  if (!contains(function.body(), [](const Op& op) { return op.is(Kind::Loop); })) return {};
  return Finder(function, activity, mod_ref).found;
}

}  // namespace ebb::analysis
