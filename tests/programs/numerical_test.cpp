// Ties, zeros, infinities and rounding; and the ways in which an obvious implementation is silently wrong.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

namespace {

using Vector = std::vector<double>;
using std::tuple;

constexpr tuple first(1.0, 0.0);
constexpr tuple second(0.0, 1.0);

double std_min(double x, double y) { return std::min(x, y); }
double std_max(double x, double y) { return std::max(x, y); }
double c_min(double x, double y) { return std::fmin(x, y); }
double c_max(double x, double y) { return std::fmax(x, y); }
double ebb_min(double x, double y) { return ebb::minimum(x, y); }
double ebb_max(double x, double y) { return ebb::maximum(x, y); }

TEST(Choices, StdMinAndMaxPayTheOperandThatTheyReturn) {
  for (const auto& [x, y] : {tuple<double, double>(1, 1), {NAN, 1}, {1, NAN}}) {
    EXPECT_EQ(ebb::gradient<std_min>(x, y), first);
    EXPECT_EQ(ebb::gradient<std_max>(x, y), first);
  }
  EXPECT_EQ(ebb::gradient<std_min>(2, 1), second);
  EXPECT_EQ(ebb::gradient<std_max>(1, 2), second);
}

template <auto F>
void expect_choice(tuple<double, double> on_a_tie) {
  EXPECT_EQ(ebb::gradient<F>(1.0, 1.0), on_a_tie);
  EXPECT_EQ(ebb::value_and_gradient<F>(NAN, 1.0), std::pair(1.0, second));
  EXPECT_EQ(ebb::value_and_gradient<F>(1.0, NAN), std::pair(1.0, first));
}

TEST(Choices, TheOthersBreakTiesByPositionAndSkipNaN) {
  expect_choice<c_min>(first);
  expect_choice<ebb_min>(first);
  expect_choice<c_max>(second);
  expect_choice<ebb_max>(second);
}

double kinked(double x, double y) { return std::abs(x) + static_cast<int>(y) * y; }

TEST(Zeros, OfAbsAndOfAConversionToAnInteger) {
  EXPECT_EQ(ebb::gradient<kinked>(0.0, 2.5), tuple(0.0, 2.0));
  EXPECT_EQ(ebb::gradient<kinked>(-1.0, -2.5), tuple(-1.0, -2.0));
}

double masked(double x, double weight) { return weight * (std::sqrt(x) + 1 / x + std::log(x - 1)); }

double unused_nan(const Vector& x) {
  Vector roots(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) roots[i] = x[i] * std::sqrt(x[i]);
  return roots[0];
}

TEST(Zeros, AZeroAdjointContributesZeroThroughInfinityAndNaN) {
  EXPECT_EQ(ebb::gradient<masked>(ebb::wrt(0.0), 0.0), 0);
  EXPECT_EQ(ebb::value_with_pullback<masked>(0.0, 1.0).second(0), tuple(0.0, 0.0));
  EXPECT_EQ(ebb::gradient<unused_nan>(Vector{4, -1, 0, NAN, INFINITY}), (Vector{3, 0, 0, 0, 0}));
}

double compensated(const Vector& x) {
  double sum = 0;
  double lost = 0;
  for (const double value : x) {
    const double term = value - lost;
    const double next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  return sum;
}

double thresholded(const Vector& x) {
  double sum = 0;
  for (const double value : x) sum += value;
  return sum > 1 ? 2 * x[0] : x[0];
}

TEST(Rounding, KeepsItsOrderWhereItMatters) {
  Vector x(1000, 1e-16);
  x[0] = 1;
  const auto [value, gradient] = ebb::value_and_gradient<compensated>(x);
  EXPECT_EQ(value, compensated(x));
  EXPECT_GT(value, 1);
  EXPECT_EQ(gradient, Vector(1000, 1));
  EXPECT_EQ(ebb::gradient<thresholded>(x)[0], 1);
}

double waves(const Vector& x) {
  double sum = 0;
  for (std::size_t i = 1; i < x.size(); ++i) sum += std::exp(x[i] * x[0]);
  return sum;
}

TEST(Rounding, IsTheSameEveryTime) {
  Vector x(1001);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::cos(static_cast<double>(i));
  const auto once = ebb::value_and_gradient<waves>(x);
  EXPECT_NEAR(once.first, waves(x), 1e-10);
  EXPECT_EQ(ebb::value_and_gradient<waves>(Vector(x)), once);
}

// ---- Traps ----

double global = 3;

double reads_global(double x) { return x * global; }

double writes_global(double x) {
  global = x;
  return global * 2;
}

TEST(Traps, NoAdjointIsLeftOnAGlobal) {
  const auto pullback = ebb::value_with_pullback<writes_global>(3.0).second;
  EXPECT_EQ(ebb::gradient<reads_global>(5.0), 3);
  EXPECT_EQ(ebb::gradient<writes_global>(3.0), 2);
  EXPECT_EQ(pullback(1), 2);
  EXPECT_EQ(pullback(1), 2);
}

const double* escaped = nullptr;

double read_escaped(int depth) { return depth > 0 ? read_escaped(depth - 1) : escaped[1]; }

double lets_a_buffer_escape(double x) {
  const Vector buffer{x, x * x};
  escaped = buffer.data();
  return buffer[1] + read_escaped(3);
}

TEST(Traps, ACalleeFindsTheAdjointOfABufferThatEscaped) { EXPECT_EQ(ebb::gradient<lets_a_buffer_escape>(3.0), 12); }

[[no_derivative]] double* make_constant(double value) { return new double(value); }

double reuses_an_address(double x) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    double* const cell = new double(x);
    escaped = cell;
    sum += *escaped;
    delete cell;
    escaped = make_constant(ebb::without_derivative(x));
    sum += 100 * *escaped;
    delete escaped;
  }
  return sum;
}

TEST(Traps, AReusedAddressHasNoOldAdjoint) { EXPECT_EQ(ebb::gradient<reuses_an_address>(2.0), 3); }

double copies_bytes(float x, float y) {
  const float source[2] = {x, y};
  alignas(double) unsigned char bytes[sizeof source];
  std::memcpy(bytes, source, sizeof source);
  float target[2];
  std::memcpy(target, bytes, sizeof target);
  return target[0] * target[1] + source[0] * source[1];
}

TEST(Traps, TwoFloatsAreNotCopiedAsOneDouble) { EXPECT_EQ(ebb::gradient<copies_bytes>(2, 3), tuple(6.0F, 4.0F)); }

double decides_then_overwrites(double* x) {
  const double result = x[0] > 0 ? 2 * x[0] : 5 * x[0];
  x[0] = -x[0];
  return result;
}

TEST(Traps, ADecisionIsNotMadeAgain) {
  double x = 1;
  double dx = 0;
  ebb::reverse<decides_then_overwrites>(ebb::active(&x, &dx, 1));
  EXPECT_EQ(dx, 2);
}

double counts_calls(double x) {
  static int calls = 0;
  return ++calls * x;
}

TEST(Traps, AFunctionAndItsDerivativeShareAStaticLocal) {
  EXPECT_EQ(counts_calls(1), 1);
  EXPECT_EQ(ebb::gradient<counts_calls>(1.0), 2);
  EXPECT_EQ(counts_calls(1), 3);
}

struct Shape {
  Shape() { ++made; }
  virtual ~Shape() = default;
  virtual double area() const = 0;
  static inline int made = 0;
};

struct Square : Shape {
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
  double side;
};

double area_of_square(double x) {
  const std::unique_ptr<Shape> shape = std::make_unique<Square>(x);
  return shape->area();
}

TEST(Traps, AConstructorRunsOnce) {
  EXPECT_EQ(ebb::gradient<area_of_square>(3.0), 6);
  EXPECT_EQ(Shape::made, 1);
}

double take(double& state) { return state *= 2; }
double combine(double a, double b) { return a + 10 * b; }
double depends_on_order(double x) { return combine(take(x), take(x)); }

TEST(Traps, ArgumentsAreEvaluatedInTheHostCompilersOrder) {
  EXPECT_EQ(ebb::gradient<depends_on_order>(1.0), depends_on_order(1));
}

// Only the last of the state is read, and the recurrence forgets all that comes before a gain of zero.
double filtered(const Vector& x, const Vector& gains) {
  double state = 1;
  double other = 1;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double mixed = state * x[i] + other * gains[i];
    other = other * mixed + state * gains[i];
    state = mixed;
    if (gains[i] == 0) state = other = x[i];
  }
  return state + other;
}

TEST(Zeros, AScalarLoopKeepsItsGuardsWherePartialsAreNotFinite) {
  const Vector x{2, INFINITY, NAN, 3, 5};
  EXPECT_EQ(ebb::gradient<filtered>(ebb::wrt(x), Vector{1, 1, 1, 0, 1}), (Vector{0, 0, 0, 43, 12}));
}

double first_of_scaled(const Vector& x, double factor) {
  Vector scaled(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) scaled[i] = x[i] * factor;
  return scaled[0];
}

TEST(Zeros, ALoopInLanesKeepsItsGuardsWhereAnInvariantIsNotFinite) {
  Vector expected(40);
  expected[0] = INFINITY;
  const Vector x(40, 1.0);
  EXPECT_EQ(ebb::gradient<first_of_scaled>(ebb::wrt(x), HUGE_VAL), expected);
}

}  // namespace
