// Operators within differentiated functions.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

using Vector = std::vector<double>;

template <auto F>
double by_forward(double x) {
  return ebb::forward<F>(ebb::active(x, 1.0)).second;
}

template <auto F>
double by_reverse(double x) {
  return ebb::gradient<F>(x);
}

template <auto F>
void expect_second_derivative(double x, double expected) {
  const double allowed = 1e-12 * (1 + std::fabs(expected));
  EXPECT_NEAR(by_forward<by_forward<F>>(x), expected, allowed);
  EXPECT_NEAR(by_forward<by_reverse<F>>(x), expected, allowed);
  EXPECT_NEAR(by_reverse<by_forward<F>>(x), expected, allowed);
  EXPECT_NEAR(by_reverse<by_reverse<F>>(x), expected, allowed);
}

double squared_sine(double x) { return std::sin(x) * std::sin(x); }

// The first derivative is zero, and so is an adjoint on the way to it.
TEST(Nesting, GoesThroughZeroAdjoints) { expect_second_derivative<squared_sine>(0, 2); }

double unused_root(double x) {
  const double root = std::sqrt(-x);
  return x > 0 ? x * x * x : root;
}

TEST(Nesting, IgnoresWhatIsNotUsed) { expect_second_derivative<unused_root>(2, 12); }

double saturated(double x) { return x * x + 1 / (1 + std::exp(x)); }

TEST(Nesting, GoesThroughAnOverflowThatIsHidden) {
  EXPECT_EQ(by_forward<by_reverse<saturated>>(800), 2);
  EXPECT_EQ(by_forward<by_forward<saturated>>(800), 2);
  EXPECT_EQ(by_reverse<by_forward<saturated>>(800), 2);
}

// x^6, by way of the heap, a loop of unknown length, recursion and a global.
double kept = 0;

double power(double x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

double through_memory(double x) {
  struct Term {
    int count;
    double value;
  };
  std::vector<Term> terms{{0, x}};
  while (terms.back().value < 3) terms.push_back({terms.back().count + 1, terms.back().value * x});
  const std::vector<Term> copy = terms;
  kept = copy[1].value;
  return kept * power(copy.back().value, 1) * x;
}

TEST(Nesting, GoesThroughMemory) { expect_second_derivative<through_memory>(1.5, 30 * std::pow(1.5, 4)); }

double exponential(double x) { return std::exp(2 * x); }

TEST(Nesting, HasAnyDepth) {
  EXPECT_NEAR(by_reverse<by_forward<by_reverse<by_reverse<exponential>>>>(0.5), 16 * std::exp(1.0), 1e-12);
  EXPECT_NEAR(by_forward<by_reverse<by_reverse<through_memory>>>(1.5), 120 * std::pow(1.5, 3), 1e-10);
}

// Every adjoint and partial derivative is zero at zero, and each has a derivative that is not.
double cube(double x) { return x * x * x; }
double quartic(double x) { return x * x * (x / (1 + x)) * x; }

TEST(Nesting, GoesThroughZerosAtEveryOrder) {
  EXPECT_EQ(by_reverse<by_reverse<by_reverse<cube>>>(0), 6);
  EXPECT_EQ(by_forward<by_forward<by_reverse<cube>>>(0), 6);
  EXPECT_EQ(by_reverse<by_reverse<by_forward<cube>>>(0), 6);
  EXPECT_EQ(by_forward<by_reverse<by_forward<by_reverse<quartic>>>>(0), 24);
}

// The power has two finite derivatives at zero, and the root none.
double unused_singularities(double x) {
  const double singular = std::pow(x, 2.5) * std::sqrt(x - 1);
  return x < 1 ? x * x * x * x : singular;
}

TEST(Nesting, IgnoresWhatIsNotUsedAtEveryOrder) {
  EXPECT_EQ(by_forward<by_forward<by_forward<by_reverse<unused_singularities>>>>(0), 24);
  EXPECT_EQ(by_reverse<by_reverse<by_reverse<unused_singularities>>>(0.5), 12);
}

double potential(double a, double b) { return a * a * b + a * b * b * b; }
double force(double a, double b) { return ebb::gradient<potential>(ebb::wrt(a), b); }

TEST(Nesting, GivesASymmetricHessianOfAGradient) {
  const ebb::Matrix<double> h = ebb::hessian<force>(0.0, 0.0);
  EXPECT_EQ(Vector(h.data(), h.data() + 4), (Vector{0, 2, 2, 0}));
}

double length(double x) { return std::hypot(x, x); }
double period(double k) { return std::comp_ellint_1(k); }

TEST(Nesting, GoesThroughRulesAtZero) {
  EXPECT_EQ(by_forward<by_reverse<length>>(0), 0);
  EXPECT_NEAR(by_reverse<by_reverse<period>>(0), std::atan(1.0), 1e-14);
}

double sum(double x, double y) { return x + y; }
double product(double x, double y) { return x * y * y; }

// Taking the outer variable for the inner one would give 2 for the first.
double times_forward_slope(double x) { return x * ebb::forward<sum>(x, ebb::active(1.0, 1.0)).second; }
double times_reverse_slope(double x) { return x * ebb::gradient<product>(x, ebb::wrt(x)); }

TEST(Nesting, KeepsLevelsApart) {
  EXPECT_EQ(by_forward<times_forward_slope>(1), 1);
  EXPECT_EQ(by_reverse<times_forward_slope>(1), 1);
  EXPECT_EQ(by_forward<times_reverse_slope>(2), 24);
  EXPECT_EQ(by_reverse<times_reverse_slope>(2), 24);
}

double frozen_square(double x) { return x * x * ebb::without_derivative(x); }

TEST(Nesting, KeepsConstantsAtEveryLevel) { expect_second_derivative<frozen_square>(3, 6); }

// A rule gives the value a slope of one, and is to be applied at each level.
double rounded(double x) { return std::round(x); }
[[derivative_of(rounded)]] auto rounded_derivative(double x) {
  return ebb::with_pullback(std::round(x), [](double v) { return v; });
}
double rounded_square(double x) { return rounded(x) * rounded(x); }

TEST(Nesting, AppliesRulesAgain) { expect_second_derivative<rounded_square>(2.25, 2); }

struct Model {
  Vector weights;
  double bias;
  [[no_derivative]] double rate;
};

double loss(const Model& model, const Vector& data) {
  double total = model.bias;
  for (std::size_t i = 0; i < data.size(); ++i) total += model.weights[i] * data[i];
  return total * total / 2;
}

// With s = w.d + b, one step scales s by 1 - rate (d.d + 1).
double loss_after_step(const Model& model, const Vector& data) {
  Model stepped = model;
  ebb::update(stepped, ebb::gradient<loss>(ebb::wrt(model), data), -model.rate);
  return loss(stepped, data);
}

TEST(Nesting, GoesThroughAStepOfTraining) {
  const Model slope = ebb::gradient<loss_after_step>(ebb::wrt(Model{{1, 2}, 3, 0.125}), Vector{1, 2});
  EXPECT_EQ(slope.weights, (Vector{0.5, 1}));
  EXPECT_EQ(slope.bias, 0.5);
}

Vector powers(double x) { return {x * x, x * x * x}; }

double weighted_slopes(double x, double weight) {
  const auto [value, pullback] = ebb::value_with_pullback<powers>(x);
  return pullback(Vector{weight, 0}) + pullback(Vector{0, value[0]});
}

double linear_in_cotangent(double weight) {
  return ebb::value_with_pullback<powers>(3.0).second(Vector{weight, weight});
}

TEST(Nesting, GoesThroughPullbacks) {
  EXPECT_EQ(ebb::gradient<weighted_slopes>(2.0, 5.0), std::tuple(10.0 + 96, 4.0));
  EXPECT_EQ(by_forward<linear_in_cotangent>(1), 33);
}

std::array<double, 2> polar(double radius, double angle) {
  return {radius * std::cos(angle), radius * std::sin(angle)};
}

double area_scale(double radius) {
  const ebb::Matrix<double> j = ebb::jacobian<polar>(radius, 0.5);
  return j(0, 0) * j(1, 1) - j(0, 1) * j(1, 0);
}

double laplacian(double x) {
  const ebb::Matrix<double> h = ebb::hessian<product>(x, x);
  return x * (h(0, 0) + h(1, 1));
}

TEST(Nesting, GoesThroughJacobiansAndHessians) {
  EXPECT_NEAR(by_reverse<area_scale>(3), 1, 1e-14);
  EXPECT_EQ(by_forward<laplacian>(3), 12);
}

}  // namespace
