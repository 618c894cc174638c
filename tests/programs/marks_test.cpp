// The attributes, ebb::without_derivative, and custom derivatives of scalar functions.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

namespace {

using Vector = std::vector<double>;
using std::tuple;

[[differentiable]] double unscoped(double x) { return x * x; }

template <class T>
[[ebb::differentiable]] T scoped(T x) {
  return 3 * unscoped(x);
}

TEST(Differentiable, HasTwoSpellings) { EXPECT_EQ(ebb::gradient<scoped<double>>(2.0), 12); }

double product(double x, [[no_derivative]] double y);
double product(double x, double y) { return x * y; }
double first_of([[ebb::no_derivative]] const Vector& values, double x) { return values[0] * x; }
double half_frozen(double x) { return product(x, x) + first_of({x}, x); }

TEST(NoDerivative, OnAParameter) {
  EXPECT_EQ(ebb::gradient<half_frozen>(3.0), 6);
  EXPECT_EQ(ebb::gradient<product>(2.0, 3.0), tuple(3.0, 0.0));
}

struct Pair {
  double live;
  [[no_derivative]] double frozen;
};

double through_fields(double x) {
  Pair pair{x, x};
  pair.frozen *= x;
  const Pair copy = pair;
  return copy.live * copy.frozen;
}

TEST(NoDerivative, OnAField) { EXPECT_EQ(ebb::gradient<through_fields>(3.0), 9); }

int measurements = 0;

[[no_derivative]] double measure(const double& x) {
  ++measurements;
  asm volatile("");
  return x;
}

double measured(double x) { return x * measure(x); }

TEST(NoDerivative, OnAFunctionWhichRunsOnce) {
  const auto pullback = ebb::value_with_pullback<measured>(3.0).second;
  EXPECT_EQ(pullback(1), 3);
  EXPECT_EQ(pullback(2), 6);
  EXPECT_EQ(measurements, 1);
}

double stopped(const Vector& x) {
  const Vector copy = ebb::without_derivative(x);
  return x[0] * ebb::without_derivative(x[0] * x[1]) + x[1] * ebb::without_derivative(x.data())[1] + copy[0];
}

TEST(WithoutDerivative, OfAValueAPointerAndAVector) { EXPECT_EQ(ebb::gradient<stopped>(Vector{2, 3}), (Vector{6, 3})); }

double clip(double x, double limit) { return x <= limit ? x : limit; }
float clip(float x) { return x * x; }

[[derivative_of(clip)]] inline auto clip_derivative(double x, double limit) {
  const bool inside = x <= limit;
  return ebb::with_pullback(inside ? x : limit,
                            [inside](double v) { return std::tuple{inside ? v : 0.0, inside ? 0.0 : 10 * v}; });
}

double clips(double x, double limit) { return clip(x * x, limit) + clip(static_cast<float>(x)); }

TEST(Rule, WinsOverTheBodyOfTheOverloadThatItMatches) {
  EXPECT_EQ(ebb::gradient<clips>(2.0, 5.0), tuple(8.0, 0.0));
  EXPECT_EQ(ebb::gradient<clips>(3.0, 5.0), tuple(6.0, 10.0));
}

template <class T>
T quantise(T x, int levels) {
  return std::round(x * levels) / levels;
}

int quantisations = 0;

template <class T>
[[ebb::derivative_of(quantise)]] auto straight_through(T x, int levels) {
  ++quantisations;
  return ebb::with_pullback(quantise(x, levels), [](T v) { return v; });
}

double quantises(double x) { return quantise(x, 2) * quantise(static_cast<float>(x), 1); }

TEST(Rule, MayBeATemplateAndCallItsFunctionAndDecidesOnce) {
  const auto [value, pullback] = ebb::value_with_pullback<quantises>(1.6);
  EXPECT_EQ(value, 3);
  EXPECT_EQ(pullback(1), 3.5);
  EXPECT_EQ(pullback(2), 7);
  EXPECT_EQ(quantisations, 2);
  EXPECT_EQ(ebb::gradient<quantise<double>>(1.6, 2), 1);
}

struct Table {
  int slope;
  double lookup(double x) const { return std::floor(x) * slope; }
};

[[derivative_of(&Table::lookup)]] inline auto lookup_derivative(const Table& table, double x) {
  return ebb::with_pullback(table.lookup(x), [slope = table.slope](double v) { return slope * v; });
}

TEST(Rule, OfAMethodTakesTheObjectFirst) {
  EXPECT_EQ(ebb::value_and_gradient<&Table::lookup>(Table{3}, 2.5), std::pair(6.0, 3.0));
}

}  // namespace

// The C library's exp, under a name that Ebb has no rule for and no body.
extern "C" double opaque(double) asm("exp");

namespace {

[[derivative_of(opaque)]] inline auto opaque_derivative(double x) {
  const double y = opaque(x);
  return ebb::with_pullback(y, [y](double v) { return v * y; });
}

double calls_opaque(double x) { return opaque(2 * x); }

TEST(Rule, OfAFunctionWithNoBody) { EXPECT_DOUBLE_EQ(ebb::gradient<calls_opaque>(0.5), 2 * std::exp(1.0)); }

double clip_gradient(double x) { return x; }

[[derivative_of(clip_gradient)]] inline auto clip_gradient_derivative(double x) {
  return ebb::with_pullback(x, [](double v) { return std::clamp(v, -1.0, 1.0); });
}

double clipped_twice(double x) {
  const double y = clip_gradient(3 * x);
  return y * y + y;
}

double clipped_in_loop(const Vector& x) {
  double sum = 0;
  for (const double value : x) sum += clip_gradient(value) * 0.25;
  return 8 * sum;
}

TEST(Rule, ThatIsNotLinearSeesTheWholeCotangent) {
  const auto pullback = ebb::value_with_pullback<clipped_twice>(1.0).second;
  EXPECT_EQ(pullback(1), 3);
  EXPECT_EQ(pullback(0.125), 3 * 0.875);
  EXPECT_EQ(ebb::gradient<clipped_twice>(-1.0), -3);
  EXPECT_EQ(ebb::gradient<clipped_in_loop>(Vector{1, 2}), (Vector{1, 1}));
}

double series(double x) { return x; }

[[derivative_of(series)]] inline auto series_derivative(double x) {
  return ebb::with_pullback(x, [terms = Vector{x, 2 * x}](double v) { return v * (terms[0] + terms[1]); });
}

double sums_series(double x) {
  double sum = 0;
  for (int i = 1; i < 40; ++i) sum += series(i * x);
  return sum;
}

TEST(Rule, WhoseClosureOwnsAVectorKeepsItUntilThePullbackGoes) {
  constexpr double expected = 3 * 39 * 40 * 79 / 6.0;
  const auto pullback = ebb::value_with_pullback<sums_series>(1.0).second;
  EXPECT_EQ(ebb::gradient<sums_series>(1.0), expected);
  EXPECT_EQ(pullback(1), expected);
  EXPECT_EQ(pullback(1), expected);
}

}  // namespace
