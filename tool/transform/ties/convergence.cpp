#include "transform/ties/convergence.h"

#include "analysis/ties/solvers.h"
#include "transform/ties/dry_run.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Solver;
using analysis::ToleranceTest;

constexpr double kLargestTolerance = 1.0 / 64;
// A dry run has converged once it moves by this fraction of how far it was nudged.
constexpr double kSettled = 1e-9;
constexpr double kSettledInFloat = 1e-3;
constexpr std::int64_t kMostSteps = 2000;
constexpr std::int64_t kMostNewtonSteps = 7;
// Each makes one more order of a series right.
constexpr std::int64_t kExtraSteps = 4;

class Watcher : public Cloner {
 public:
  Watcher(Builder& builder, const TieContext& context, const analysis::Solvers& solvers)
      : Cloner(builder), context_(context), solvers_(solvers) {}

 private:
  /// The variables that follow one loop.
  struct Watch {
    const Op* loop;
    const ToleranceTest* test;
    Value* is_converged;
    Value* residual;
  };

  void visit(const Op& op) override {
    if (const auto solver = solvers_.loops.find(&op); solver != solvers_.loops.end()) return loop(op, solver->second);
    if (op.is(Kind::If)) return bind(op.results, rebuild_branch(op, [&](const Block& block) { return arm(block); }));
    const auto watch = watches_.find(&op);
    if (watch == watches_.end()) return Cloner::visit(op);
    const auto [solver, test, is_converged, residual] = watch->second;
    Value* outcome = b_.make(op.kind, kBool, (*this)[op.operands], {.settled = true});
    bind(op.result(), outcome);
    Value* is_small = all(test->converged ? outcome : b_.logical_not(outcome), is_tight(*test, &solver->body()));
    b_.store(is_converged, b_.binary(Kind::Or, b_.load(kBool, is_converged), is_small));
    if (residual != nullptr) b_.store(residual, (*this)[test->residual]);
  }

  Value* all(Value* a, Value* b) { return b_.binary(Kind::And, a, b); }
  Value* number(Type type, double value) { return b_.floating(type, llvm::APFloat(value)); }
  Value* below(Value* a, Value* b, Kind kind = Kind::Lt) { return b_.make(kind, kBool, {a, b}, {.settled = true}); }

  // A tolerance is a small number that the loop does not change, or a multiple of one.
  Value* is_tolerance(const Value* value, const Block* body) {
    const Op* op = value->op;
    Value* copy = (*this)[value];
    Value* is_small = body != nullptr && body->encloses(value)
                          ? b_.boolean(false)
                          : all(below(b_.zero(copy->type), copy), below(copy, number(copy->type, kLargestTolerance)));
    if (op == nullptr || !(op->is(Kind::Mul) || op->is(Kind::Add))) return is_small;
    Value* parts = b_.binary(op->is(Kind::Mul) ? Kind::Or : Kind::And, is_tolerance(op->operands[0], body),
                             is_tolerance(op->operands[1], body));
    return b_.binary(Kind::Or, is_small, parts);
  }

  Value* is_tight(const ToleranceTest& test, const Block* body) {
    Value* magnitude = (*this)[test.magnitude];
    Value* zero = b_.zero(magnitude->type);
    if (test.tolerance->equals(0)) return b_.make(Kind::Eq, kBool, {magnitude, zero}, {.settled = true});
    Value* is_small = all(below(zero, magnitude, Kind::Le), below(magnitude, (*this)[test.tolerance], Kind::Le));
    return all(is_small, is_tolerance(test.tolerance, body));
  }

  // What is in memory cannot wait to see whether it has an adjoint.
  Values lose(Values values, llvm::ArrayRef<Value*> models, Value* condition, const ToleranceTest& test,
              Value* residual, bool is_in_place) {
    const std::string line = line_of(context_.describe, *test.comparison);
    if (is_in_place && !context_.module.form.on_device)
      b_.when(condition, [&] { b_.call({Intrinsic::ReportLost, {line}}, {}); });
    // What only the test uses has not been made ready to differentiate.
    const bool is_known = test.is_signed() && context_.activity.is_active(test.residual);
    if (!is_known) residual = b_.zero(residual->type);
    for (auto [value, model] : llvm::zip_equal(values, models))
      if (context_.activity.is_active(model))
        value = b_.make(Kind::Lost, value->type, {value, condition, residual},
                        {.text = b_.program().intern(line), .by_residual = is_known});
    return values;
  }

  Values arm(const Block& block) {
    Values yields = clone_block(block);
    const auto bypass = solvers_.bypasses.find(&block);
    if (bypass == solvers_.bypasses.end()) return yields;
    const auto& [test, is_in_place] = bypass->second;
    if (!is_bound(test.magnitude) || !b_.in_scope((*this)[test.magnitude])) return yields;
    return lose(yields, block.parent->results, is_tight(test, nullptr), test, (*this)[test.residual], is_in_place);
  }

  void loop(const Op& op, const Solver& solver) {
    const ToleranceTest& first = solver.tests.front();
    Value* is_converged = new_variable(b_, kBool);
    Value* rounds = new_variable(b_, kIndex);
    Value* residual = new_variable(b_, first.residual->type);
    for (const ToleranceTest& test : solver.tests)
      watches_[test.comparison] = {&op, &test, is_converged, &test == &first ? residual : nullptr};
    Values found = rebuild_loop(op, (*this)[op.initial()], [&](llvm::ArrayRef<Value*> given) {
      Values yields = clone_block(op.body(), given);
      if (!b_.block().diverges()) b_.store(rounds, b_.add(b_.load(kIndex, rounds), b_.index(1)));
      return yields;
    });
    b_.site = op.site;
    Value* has_stalled =
        all(b_.load(kBool, is_converged), b_.compare(Kind::Le, b_.load(kIndex, rounds), b_.index(solver.lags ? 2 : 1)));
    const auto give_up = [&] {
      return lose(found, op.results, solver.steps_first ? needs_more_steps(op, solver.has_effects) : b_.boolean(true),
                  first, b_.load(first.residual->type, residual), solver.solves_in_place);
    };
    const auto try_to_recover = [&] {
      if (solver.has_effects) return give_up();
      Value* steps = count_steps(op, solver);
      return b_.branch(
          b_.compare(Kind::Lt, b_.index(0), steps), [&] { return recover(op, solver, found, steps); }, give_up);
    };
    bind(op.results, b_.branch(has_stalled, try_to_recover, [&] { return found; }, {.rare = true}));
  }

  // One step of Newton's method gives the derivative. From a state that is nudged, a slower method shows itself by the
  // steps that it takes. One that cannot be run dry has the benefit of the doubt.
  Value* needs_more_steps(const Op& loop, bool has_effects) {
    if (has_effects && context_.module.form.on_device) return b_.boolean(false);
    DryRun run(b_, *this, context_.module, context_.activity,
               has_effects ? DryRun::Stores::Recorded : DryRun::Stores::Unchanged);
    const Values start = (*this)[loop.initial()];
    if (has_effects) b_.call(Intrinsic::BeginTrial, {});
    Values state = start;
    state.append({b_.index(0), b_.boolean(true), b_.boolean(true)});
    state = b_.loop(state, [&](llvm::ArrayRef<Value*> given) {
      Value* is_first = b_.compare(Kind::Eq, given[start.size()], b_.index(0));
      run.resume(given.back());
      run.nudge_stores(is_first);
      Values next = run.run(loop.body(), given.take_front(start.size()));
      for (const Value* carried : loop.carried()) {
        Value*& value = next[1 + carried->index];
        if (context_.activity.is_active(carried)) value = b_.select(is_first, run.nudged(value), value);
        if (carried->type.is_bool()) value = b_.select(is_first, start[carried->index], value);
      }
      Value* steps = b_.add(given[start.size()], b_.index(1));
      Value* goes_on = all(b_.binary(Kind::Or, next.front(), is_first), run.ok());
      next.front() = all(goes_on, b_.compare(Kind::Lt, steps, b_.index(kMostNewtonSteps)));
      next.append({steps, goes_on, run.ok()});
      return next;
    });
    return state[start.size() + 1];
  }

  // At least once. Its counter is floating, so it stays a Loop, which can idle in SIMD lanes whose counts differ.
  Values repeat(Value* count, Values state, llvm::function_ref<Values(llvm::ArrayRef<Value*>, Value* goes_on)> body) {
    Value* one = b_.number(Scalar::F32, 1);
    count = b_.cast(count, one->type);
    state.push_back(one);
    state = b_.loop(state, [&](llvm::ArrayRef<Value*> given) {
      Value* goes_on = below(given.back(), count);
      Values next = body(given.drop_back(), goes_on);
      next.insert(next.begin(), goes_on);
      next.push_back(b_.add(given.back(), one));
      return next;
    });
    state.pop_back();
    return state;
  }

  // One iteration. Gives whether the loop would go on, and then its state.
  Values step(Excerpt& run, const Op& loop, const Solver& solver, llvm::ArrayRef<Value*> state, Value* goes_on) {
    for (const ToleranceTest& test : solver.tests)
      run.force(test.comparison->result(), test.converged ? b_.logical_not(goes_on) : goes_on);
    return run.run(loop.body(), state);
  }

  // After how many forced steps the state has forgotten where it started, so that its derivative is that of the
  // solution. Zero if it never does, or if such steps cannot be taken from the solution itself.
  Value* count_steps(const Op& loop, const Solver& solver) {
    DryRun run(b_, *this, context_.module, context_.activity, DryRun::Stores::Unchanged);
    const Values start = (*this)[loop.initial()];
    const auto for_each_active = [&](llvm::function_ref<void(unsigned)> visit) {
      for (const Value* carried : loop.carried())
        if (context_.activity.is_active(carried)) visit(carried->index);
    };
    Values nudged = start;
    Value* margin = b_.zero(Scalar::F64);
    for_each_active([&](unsigned i) {
      const Type type = start[i]->type;
      nudged[i] = run.nudged(start[i]);
      Value* own = b_.mul(b_.sub(nudged[i], start[i]), number(type, type == Scalar::F32 ? kSettledInFloat : kSettled));
      margin = b_.add(margin, b_.cast(own, Scalar::F64));
    });
    const auto advance = [&](llvm::ArrayRef<Value*> given) {
      run.resume(given.back());
      Values next = step(run, loop, solver, given.take_front(start.size()), b_.boolean(true));
      run.require(next.front());
      next.erase(next.begin());
      for_each_active([&](unsigned i) { run.require(run.is_finite(next[i])); });
      return next;
    };

    nudged.append({b_.index(0), b_.boolean(true)});
    const Values settled = b_.loop(nudged, [&](llvm::ArrayRef<Value*> given) {
      Values next = advance(given);
      Value* moves = b_.boolean(false);
      for_each_active([&](unsigned i) {
        Value* change = b_.cast(run.magnitude(b_.sub(next[i], given[i])), Scalar::F64);
        moves = b_.binary(Kind::Or, moves, below(margin, change));
      });
      next.push_back(b_.add(given[start.size()], b_.index(1)));
      run.require(b_.compare(Kind::Lt, next.back(), b_.index(kMostSteps)));
      next.push_back(run.ok());
      next.insert(next.begin(), all(moves, run.ok()));
      return next;
    });
    Value* steps = b_.select(settled.back(), b_.add(settled[start.size()], b_.index(kExtraSteps)), b_.index(0));
    Values state = start;
    state.push_back(settled.back());
    state = repeat(steps, state, [&](llvm::ArrayRef<Value*> given, Value* /*goes_on*/) {
      Values next = advance(given);
      next.push_back(run.ok());
      return next;
    });
    return b_.select(state.back(), steps, b_.index(0));
  }

  // The values that the loop has found, with the derivatives of those that the forced steps give.
  Values recover(const Op& loop, const Solver& solver, Values found, Value* steps) {
    Excerpt run(b_, *this);
    const Values forced = repeat(steps, (*this)[loop.initial()], [&](llvm::ArrayRef<Value*> given, Value* goes_on) {
      return Values(llvm::drop_begin(step(run, loop, solver, given, goes_on)));
    });
    const auto constant = [&](Value* value) { return b_.make(Kind::Detach, value->type, {value}); };
    for (auto [value, other, model] : llvm::zip_equal(found, forced, loop.results))
      if (context_.activity.is_active(model)) value = b_.sub(constant(value), b_.sub(constant(other), other));
    return found;
  }

  const TieContext& context_;
  const analysis::Solvers& solvers_;
  llvm::DenseMap<const Op*, Watch> watches_;
};

}  // namespace

bool watch_convergence(const TieContext& context, Function& function) {
  const analysis::Solvers solvers = analysis::find_solvers(function, context.activity, context.mod_ref);
  if (solvers.loops.empty()) return false;
  rewrite<Watcher>(context.module.program(), function, /*hoist=*/false, context, solvers);
  return true;
}

Value* linearise_lost(Builder& builder, const Op& lost, Value* condition, Value* tangent, Value* change,
                      const Form& form) {
  const Type type = tangent->type;
  // A device cannot throw.
  if (form.on_device) {
    Value* nan = builder.floating(type.primal(), llvm::APFloat::getNaN(type.semantics()));
    return builder.binary(Kind::Scale, tangent, builder.select(condition, nan, builder.number(nan->type, 1)));
  }
  const auto report_unless_zero = [&](Value* linear) {
    Value* counts = linear != nullptr ? builder.compare(Kind::Ne, linear, builder.zero(linear->type)) : condition;
    builder.when(builder.binary(Kind::And, condition, counts),
                 [&] { builder.call({Intrinsic::ReportLost, {lost.attributes.text.str()}}, {}); });
  };
  if (form.direction == Direction::Forward) {
    report_unless_zero(lost.attributes.by_residual ? change : nullptr);
    return tangent;
  }
  Value* adjoint = builder.open({type})->arguments.front();
  report_unless_zero(adjoint);
  Block* closure = builder.close({adjoint});
  return builder.append(Kind::Pullback, {type}, {tangent}, {}, {closure})->result();
}

}  // namespace ebb::transform
