#include "trial.h"

#include <limits>
#include <random>
#include <sstream>
#include <stdexcept>

namespace fuzz {
namespace {

// One array holds x, y, s and d, and then the globals and the result, for comparison.
constexpr std::size_t kX = 0, kY = kLength, kS = 2 * kLength, kD = 3 * kLength, kTable = 4 * kLength;
constexpr std::size_t kTotal = kTable + kTableLength, kResult = kTotal + 1, kCells = kResult + 1, kActiveCells = kS;

// How far beyond the oracle's first-order bound a number may be.
constexpr double kSlack = 16;

struct Trial {
  int n;
  int m;
  std::size_t x = kX;
  std::size_t d = kD;

  bool overlaps() const { return x != kX || d != kD; }
};

// Sizes lie on both sides of the thresholds of vector code, and leave tails.
constexpr Trial kPlans[kTrials] = {{5, 3}, {kLargestSize, 6}, {37, 35}, {1, 0}, {33, 4, kY}, {42, 2, kX + 1, kS}};

struct Inputs {
  std::vector<double> memory;
  std::vector<double> shadows;
  std::vector<int> subscripts;
  double seed;
  std::vector<double> direction = std::vector<double>(kActiveCells);
};

// Every number is exact as a float. The standard fixes what this engine gives, but not what its distributions do.
Inputs make_inputs(int trial) {
  std::mt19937 engine(trial);
  const auto number = [&] { return std::ldexp(static_cast<double>(engine() >> 12U), -19) - 1; };
  Inputs inputs{std::vector<double>(kCells), std::vector<double>(kActiveCells), std::vector<int>(kLength), 0};
  std::generate(inputs.memory.begin(), inputs.memory.end(), number);
  for (double& shadow : inputs.shadows) shadow = engine() % 4 == 0 ? 0 : number();
  for (int& subscript : inputs.subscripts) subscript = static_cast<int>(engine() % kPlans[trial].n);
  inputs.seed = 1 + number() / 2;
  for (double& element : inputs.direction) element = engine() % 4 == 0 ? 0 : number();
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
struct Gradient {
  std::vector<double> slopes = std::vector<double>(kActiveCells);
  std::vector<double> errors = std::vector<double>(kActiveCells, 1);
  std::vector<double> curves = std::vector<double>(kActiveCells);
  std::vector<double> curve_errors = std::vector<double>(kActiveCells, 1);

  Gradient(const Inputs& inputs, const State<Dual>& expected) {
    add(inputs.seed, expected.memory[kResult]);
    for (std::size_t cell = 0; cell < kActiveCells; ++cell) add(inputs.shadows[cell], expected.memory[cell]);
  }

  void add(double weight, const Dual& output) {
    // A slope that cancels to nothing still has its tangent, so one with none must be exactly zero.
    for (std::size_t i = 0; i < output.count; ++i) {
      slopes[output.tangents[i].input] += weight * output.tangents[i].slope;
      errors[output.tangents[i].input] += std::fabs(weight) * (output.slope_error + output.size);
      curves[output.tangents[i].input] += weight * output.tangents[i].curve;
      curve_errors[output.tangents[i].input] += std::fabs(weight) * (output.curve_error + output.curve_size);
    }
  }
};

std::string name_of(std::size_t cell) {
  if (cell == kResult) return "the result";
  if (cell == kTotal) return "total";
  constexpr const char* kAreas[] = {"x", "y", "s", "d", "table"};
  return kAreas[cell / kLength] + ("[" + std::to_string(cell % kLength) + "]");
}

class Comparison {
 public:
  explicit Comparison(double epsilon) : epsilon_(epsilon) {}

  void compare(const char* prefix, std::size_t cell, double actual, double expected, double error) {
    const double allowed = kSlack * epsilon_ * error;
    is_sharp_ &= allowed <= 0.1 * (1 + std::fabs(expected));
    // A first-order bound means nothing once it is large.
    is_bounded_ &= allowed <= 10 * (1 + std::fabs(expected)) && std::fabs(expected) < 1e12;
    if (std::fabs(actual - expected) <= allowed + std::numeric_limits<float>::min() || !first_.empty()) return;
    std::ostringstream text;
    text.precision(12);
    text << prefix << name_of(cell) << " is " << actual << ", not " << expected << " within " << allowed;
    first_ = text.str();
  }

  Verdict verdict() const {
    if (is_bounded_ && !first_.empty()) return {Outcome::Mismatch, first_};
    return {is_sharp_ && is_bounded_ ? Outcome::Right : Outcome::Inconclusive, ""};
  }

 private:
  double epsilon_;
  bool is_sharp_ = true;
  bool is_bounded_ = true;
  std::string first_;
};

/// `derivatives(comparison)` compares those.
template <class R, class Derivatives>
Verdict compare(const State<R>& actual, const State<Dual>& expected, bool by_value, Derivatives derivatives) {
  Comparison comparison(std::numeric_limits<R>::epsilon());
  for (std::size_t cell = by_value ? kActiveCells : 0; cell < kCells; ++cell)
    comparison.compare("", cell, actual.memory[cell], expected.memory[cell].value, expected.memory[cell].error);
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

double total(const std::vector<double>& errors) { return std::accumulate(errors.begin(), errors.end(), 0.0); }

/// Against the oracle, and against reverse mode: the weights times the tangents are the gradient times the direction.
template <class R>
void compare_tangents(Comparison& comparison, const Inputs& inputs, const Trial& plan, const State<R>& actual,
                      const State<R>& reversed, const State<Dual>& expected) {
  const auto each = [&](std::size_t cell, double tangent) {
    const Dual& output = expected.memory[cell];
    comparison.compare("the tangent of ", cell, tangent, output.along, output.slope_error + output.size);
  };
  each(kResult, actual.tangent);
  for (std::size_t cell = plan.x; cell < kActiveCells; ++cell) each(cell, actual.shadows[cell]);
  if (plan.x != kX) return;
  const Gradient gradient(inputs, expected);
  comparison.compare("by reverse mode, the weighted tangent of ", kResult,
                     inputs.seed * actual.tangent + dot(inputs.shadows, actual.shadows),
                     dot(inputs.direction, reversed.shadows), total(gradient.errors));
}

template <class R>
void compare_curves(Comparison& comparison, const Inputs& inputs, Check check, const State<R>& actual,
                    const State<Dual>& expected) {
  const Gradient gradient(inputs, expected);
  if (check == Check::ForwardOverForward)
    return comparison.compare("the second derivative of ", kResult, actual.tangent,
                              dot(inputs.direction, gradient.curves), total(gradient.curve_errors));
  for (std::size_t cell = 0; cell < kActiveCells; ++cell)
    comparison.compare("the Hessian's product at ", cell, actual.shadows[cell], gradient.curves[cell],
                       gradient.curve_errors[cell]);
}

template <class R>
Verdict judge(const Build<R>& subject, const Trial& plan, const Inputs& inputs, const State<Dual>& expected) {
  const State<R> initial{{inputs.memory.begin(), inputs.memory.end()}, {inputs.shadows.begin(), inputs.shadows.end()}};
  State<R> reversed = initial;
  run(subject.run, subject, plan, inputs, reversed);
  Verdict first = compare(reversed, expected, subject.by_value, [&](Comparison& comparison) {
    const Gradient gradient(inputs, expected);
    for (std::size_t cell = 0; cell < kActiveCells; ++cell)
      comparison.compare("d", cell, reversed.shadows[cell], gradient.slopes[cell], gradient.errors[cell]);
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

  Verdict verdict;
  try {
    verdict = judge(subject, plan, inputs, expected);
  } catch (const std::exception& exception) {
    // Ebb may refuse arguments that overlap.
    const bool may_refuse = plan.overlaps() && dynamic_cast<const std::invalid_argument*>(&exception) != nullptr;
    verdict = {may_refuse ? Outcome::Inconclusive : Outcome::Exception, exception.what()};
  }
  verdict.detail += " (n = " + std::to_string(plan.n) + ", m = " + std::to_string(plan.m) +
                    (plan.x != kX ? ", x overlaps y" : "") + (plan.d != kD ? ", d is s)" : ")");
  return verdict;
}

template struct Call<float>;
template struct Call<double>;
template Verdict run_trial(int, const Build<float>&, const Build<Dual>&);
template Verdict run_trial(int, const Build<double>&, const Build<Dual>&);

}  // namespace fuzz
