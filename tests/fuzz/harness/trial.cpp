#include "trial.h"

#include <limits>

#include "comparison.h"
#include "numbers.h"

namespace fuzz {
namespace {

// One array holds x, y, s and d, and then the globals and the result, for comparison.
constexpr std::size_t kX = 0, kY = kLength, kS = 2 * kLength, kD = 3 * kLength, kTable = 4 * kLength;
constexpr std::size_t kTotal = kTable + kTableLength, kResult = kTotal + 1, kCells = kResult + 1, kActiveCells = kS;

struct Trial {
  int n;
  int m;
  Draw draw = Draw::Generic;
  std::size_t x = kX;
  std::size_t d = kD;

  bool overlaps() const { return x != kX || d != kD; }
};

// Sizes lie on both sides of the thresholds of vector code, and leave tails.
constexpr Trial kPlans[Build<Dual>::kTrials] = {{5, 3},
                                                {kLargestSize, 6},
                                                {37, 35},
                                                {1, 0},
                                                {33, 4, Draw::Generic, kY},
                                                {42, 2, Draw::Generic, kX + 1, kS},
                                                {6, 4, Draw::Special},
                                                {35, 5, Draw::Special},
                                                {19, 3, Draw::Mixed}};

struct Inputs {
  std::vector<double> memory;
  std::vector<double> shadows;
  std::vector<double> direction;
  double seed;
  std::vector<int> subscripts = std::vector<int>(kLength);
};

Inputs make_inputs(int trial) {
  Numbers numbers(trial, kPlans[trial].draw);
  Inputs inputs{numbers.values(kCells), numbers.weights(kActiveCells), numbers.weights(kActiveCells), numbers.seed()};
  for (int& subscript : inputs.subscripts) subscript = numbers.below(kPlans[trial].n);
  return inputs;
}

template <class R>
struct State {
  std::vector<R> memory;
  std::vector<R> shadows;
  R tangent = R(0);
  unsigned ticks = 0;
  bool has_thrown = false;
};

template <class R>
void run(R (*function)(const Call<R>&), const Build<R>& build, const Trial& plan, Inputs inputs, State<R>& state) {
  const std::vector<R> direction(inputs.direction.begin(), inputs.direction.end());
  R* memory = state.memory.data();
  R* shadows = state.shadows.data();
  std::copy_n(memory + kTable, kTableLength, build.globals.table);
  *build.globals.total = memory[kTotal];
  *build.globals.ticks = 0;
  try {
    memory[kResult] = function({memory + plan.x, memory + kY, memory + kS, memory + plan.d, inputs.subscripts.data(),
                                plan.n, plan.m, shadows + plan.x, shadows + kY, direction.data() + plan.x,
                                direction.data() + kY, &state.tangent, R(inputs.seed), build.globals});
  } catch (const Stop&) {
    state.has_thrown = true;
  }
  std::copy_n(build.globals.table, kTableLength, memory + kTable);
  memory[kTotal] = *build.globals.total;
  state.ticks = *build.globals.ticks;
}

/// The gradient of the result and of the final active memory, each weighted by its seed.
Gradient gradient_of(const Inputs& inputs, const State<Dual>& expected, std::size_t order) {
  Gradient gradient(kActiveCells, order);
  gradient.add(inputs.seed, expected.memory[kResult]);
  for (std::size_t cell = 0; cell < kActiveCells; ++cell) gradient.add(inputs.shadows[cell], expected.memory[cell]);
  return gradient;
}

std::string name_of(std::size_t cell) {
  if (cell == kResult) return "the result";
  if (cell == kTotal) return "total";
  constexpr const char* kAreas[] = {"x", "y", "s", "d", "table"};
  return kAreas[cell / kLength] + ("[" + std::to_string(cell % kLength) + "]");
}

/// `derivatives(comparison)` compares those.
template <class R, class Derivatives>
Verdict compare(const State<R>& actual, const State<Dual>& expected, bool by_value, Derivatives derivatives) {
  Comparison comparison(std::numeric_limits<R>::epsilon(), name_of);
  for (std::size_t cell = by_value ? kActiveCells : 0; cell < kCells; ++cell)
    comparison.compare("", cell, actual.memory[cell], value_of(expected.memory[cell]));
  // An exception leaves the shadows unspecified.
  if (!expected.has_thrown) derivatives(comparison);
  if (actual.has_thrown != expected.has_thrown) return {Outcome::Mismatch, "only one of the builds throws"};
  if (actual.ticks != expected.ticks) return {Outcome::Mismatch, "a side effect did not happen exactly once"};
  return comparison.verdict();
}

template <class R>
double dot(const std::vector<double>& a, const std::vector<R>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Against the oracle, and against reverse mode: the weights times the tangents are the gradient times the direction.
template <class R>
void compare_tangents(Comparison& comparison, const Inputs& inputs, const Trial& plan, const State<R>& actual,
                      const State<R>& reversed, const State<Dual>& expected) {
  const auto each = [&](std::size_t cell, double tangent) {
    const Dual& output = expected.memory[cell];
    comparison.compare("the tangent of ", cell, tangent, {output.jet[1], output.error_of(1)});
  };
  each(kResult, actual.tangent);
  for (std::size_t cell = plan.x; cell < kActiveCells; ++cell) each(cell, actual.shadows[cell]);
  if (plan.x != kX) return;
  const double error = gradient_of(inputs, expected, 1).along(inputs.direction).error;
  comparison.compare("by reverse mode, the weighted tangent of ", kResult,
                     inputs.seed * actual.tangent + dot(inputs.shadows, actual.shadows),
                     {dot(inputs.direction, reversed.shadows), error});
}

template <class R>
void compare_curves(Comparison& comparison, const Inputs& inputs, Check check, const State<R>& actual,
                    const State<Dual>& expected) {
  const Gradient gradient = gradient_of(inputs, expected, 2);
  if (check == Check::ForwardOverForward)
    return comparison.compare("the second derivative of ", kResult, actual.tangent, gradient.along(inputs.direction));
  for (std::size_t cell = 0; cell < kActiveCells; ++cell)
    comparison.compare("the Hessian's product at ", cell, actual.shadows[cell], gradient[cell]);
}

template <class R>
Verdict judge(const Build<R>& subject, const Trial& plan, const Inputs& inputs, const State<Dual>& expected) {
  const State<R> initial{{inputs.memory.begin(), inputs.memory.end()}, {inputs.shadows.begin(), inputs.shadows.end()}};
  State<R> reversed = initial;
  run(subject.run, subject, plan, inputs, reversed);
  Verdict first = compare(reversed, expected, subject.by_value, [&](Comparison& comparison) {
    const Gradient gradient = gradient_of(inputs, expected, 1);
    for (std::size_t cell = 0; cell < kActiveCells; ++cell)
      comparison.compare("d", cell, reversed.shadows[cell], gradient[cell]);
  });
  const bool is_forward = subject.check == Check::Forward;
  if (first.outcome != Outcome::Right || subject.check == Check::None) return first;
  if (!is_forward && plan.x != kX) return {};

  State<R> actual = initial;
  run(subject.run_check, subject, plan, inputs, actual);
  return compare(actual, expected, !is_forward, [&](Comparison& comparison) {
    if (is_forward)
      compare_tangents(comparison, inputs, plan, actual, reversed, expected);
    else
      compare_curves(comparison, inputs, subject.check, actual, expected);
  });
}

}  // namespace

template <class R>
void Call<R>::disturb() const {
  for (std::size_t i = 0; i < kLength; ++i) {
    s[i] = -s[i];
    if (d != s) d[i] = -d[i];
    k[i] = n - 1 - k[i];
  }
  for (std::size_t i = 0; i < kTableLength; ++i) globals.table[i] = -globals.table[i];
  *globals.total = -*globals.total;
  *globals.ticks = ~*globals.ticks;
}

template <class R>
Verdict run_trial(int trial, const Build<R>& subject, const Build<Dual>& oracle) {
  Trial plan = kPlans[trial];
  if (subject.by_value) plan.x = kX;
  const Inputs inputs = make_inputs(trial);

  begin_evaluation(std::numeric_limits<R>::epsilon());
  State<Dual> expected{{inputs.memory.begin(), inputs.memory.end()}, std::vector<Dual>(kActiveCells)};
  for (std::size_t cell = 0; cell < kActiveCells; ++cell)
    expected.memory[cell] = input(inputs.memory[cell], cell, inputs.direction[cell]);
  run(oracle.run, oracle, plan, inputs, expected);
  if (evaluation_is_in_doubt()) return {Outcome::Inconclusive, ""};

  Verdict verdict = unless_thrown(plan.overlaps(), [&] { return judge(subject, plan, inputs, expected); });
  verdict.detail += " (n = " + std::to_string(plan.n) + ", m = " + std::to_string(plan.m) + ", " + describe(plan.draw) +
                    (plan.x != kX ? ", x overlaps y" : "") + (plan.d != kD ? ", d is s)" : ")");
  return verdict;
}

template struct Call<float>;
template struct Call<double>;
template Verdict run_trial(int, const Build<float>&, const Build<Dual>&);
template Verdict run_trial(int, const Build<double>&, const Build<Dual>&);

}  // namespace fuzz
