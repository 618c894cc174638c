// Mathematical functions against <cmath>, and the rule that a zero cotangent contributes exactly zero.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "case.h"

namespace ebb::testing {
namespace {

/// An even sweep, and whatever lies outside the ranges of the vector functions.
template <class T>
Tensor<T> probes() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> magnitudes{
      0,   Limits::denorm_min(), Limits::min(),      T{1e-10},           41, 86, 88, 100, 699, 709, 720, 999,
      1e6, Limits::max(),        Limits::infinity(), Limits::quiet_NaN()};
  for (int step = 1; step < 100; ++step) magnitudes.push_back(static_cast<T>(step) / 13);
  const Tensor<T> positive({magnitudes.size()}, magnitudes);
  return concat({positive, -positive});
}

template <class T, class Rule, class Value, class Slope>
void check_function_in(double tolerance, const Rule& rule, const Value& value, const Slope& slope) {
  const Tensor<T> x = probes<T>();
  const auto [y, differential, pullback] = rule(x);
  const Tensor<T> dx = pullback(Tensor<T>(x.shape(), 1));
  for (std::size_t i = 0; i < x.size(); ++i) {
    SCOPED_TRACE(x(i));
    const double expected = static_cast<T>(value(double{x(i)}));
    // Relative, as far as numbers are normal.
    const double scale = std::isfinite(expected) ? std::max<double>(std::abs(expected), 1e-30) : 1;
    expect_near(full({}, y(i) / scale), full({}, expected / scale), tolerance);
    expect_near(full<double>({}, dx(i)), full<double>({}, static_cast<T>(slope(double{x(i)}))), tolerance);
  }
  expect_near(cast<double>(pullback(zeros<T>(x.shape()))), zeros<double>(x.shape()), 0);
}

template <class Rule, class Value, class Slope>
void check_function(const Rule& rule, const Value& value, const Slope& slope) {
  for_each_instruction_set([&] {
    check_function_in<float>(1e-6, rule, value, slope);
    check_function_in<double>(1e-14, rule, value, slope);
  });
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

TEST(TensorMath, Abs) {
  check_function([](const auto& x) { return derivatives::abs_derivative(x); }, [](double x) { return std::abs(x); },
                 [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1, x); });
}

TEST(TensorMath, Sqrt) {
  check_function([](const auto& x) { return derivatives::sqrt_derivative(x); }, [](double x) { return std::sqrt(x); },
                 [](double x) { return 0.5 / std::sqrt(x); });
}

TEST(TensorMath, Exp) {
  check_function([](const auto& x) { return derivatives::exp_derivative(x); }, [](double x) { return std::exp(x); },
                 [](double x) { return std::exp(x); });
}

TEST(TensorMath, Log) {
  check_function([](const auto& x) { return derivatives::log_derivative(x); }, [](double x) { return std::log(x); },
                 [](double x) { return 1 / x; });
}

TEST(TensorMath, Tanh) {
  check_function([](const auto& x) { return derivatives::tanh_derivative(x); }, [](double x) { return std::tanh(x); },
                 [](double x) { return std::pow(std::cosh(x), -2); });
}

TEST(TensorMath, Sigmoid) {
  check_function([](const auto& x) { return derivatives::sigmoid_derivative(x); }, [](double x) { return logistic(x); },
                 [](double x) { return logistic(x) * logistic(-x); });
}

TEST(TensorMath, Sin) {
  check_function([](const auto& x) { return derivatives::sin_derivative(x); }, [](double x) { return std::sin(x); },
                 [](double x) { return std::cos(x); });
}

TEST(TensorMath, Cos) {
  check_function([](const auto& x) { return derivatives::cos_derivative(x); }, [](double x) { return std::cos(x); },
                 [](double x) { return -std::sin(x); });
}

TEST(TensorMath, Negate) {
  check_function([](const auto& x) { return derivatives::negate_derivative(x); }, [](double x) { return -x; },
                 [](double /*x*/) { return -1.0; });
}

TEST(TensorMath, PowIsSafeAtZero) {
  const auto [z, differential, pullback] =
      derivatives::pow_derivative<double>({{4}, {2, 0, 0, -3}}, {{4}, {3, 2, 0, 2}});
  const auto [dx, dy] = pullback(Tensor<double>({4}, {1, 1, 1, 1}));
  expect_near(z, {{4}, {8, 0, 1, 9}}, 0);
  expect_near(dx, {{4}, {12, 0, 0, -6}}, 0);
  expect_near(dy, {{4}, {8 * std::log(2), 0, -HUGE_VAL, NAN}}, 1e-15);
}

TEST(TensorMath, ZeroCotangentHidesNonFinitePartials) {
  const Tensor<double> x({2, 2}, {HUGE_VAL, NAN, 0, 1});
  const Tensor<double> y({2, 2}, {NAN, HUGE_VAL, 0, 0});
  const auto expect_zeros = [&](const auto& result) {
    const auto [dx, dy] = result.pullback(zeros<double>(result.value.shape()));
    expect_near(dx, zeros<double>({2, 2}), 0);
    expect_near(dy, zeros<double>({2, 2}), 0);
  };
  expect_zeros(derivatives::multiply_derivative(x, y));
  expect_zeros(derivatives::divide_derivative(x, y));
  expect_zeros(derivatives::pow_derivative(x, y));
  expect_zeros(derivatives::softmax_cross_entropy_derivative(x, y));
}

TEST(TensorMath, ScalarOperandsConvertAndKeepTheirSide) {
  Tensor<double> x({2}, {2, 4});
  expect_near((1 - x) * 2 + 8 / x, {{2}, {2, -4}}, 0);
  expect_near(minimum(3, x) + maximum(x, 3) + pow(x, 2) + pow(3, x), {{2}, {18, 104}}, 1e-15);
  x += x;
  x -= 1;
  x *= x;
  x /= 2;
  expect_near(x, {{2}, {4.5, 24.5}}, 0);
  EXPECT_EQ(derivatives::full_derivative({2}, 7.0).pullback(x), 29);
}

TEST(TensorMath, IntegersWrapAndTruncate) {
  for_each_instruction_set([] {
    const Tensor<std::int32_t> x({3, 3}, {7, -7, INT32_MIN, INT32_MAX, 0, 1, 2, 3, -4});
    expect_near(cast<double>(x / -2), {{3, 3}, {-3, 3, 1 << 30, -(1 << 30) + 1, 0, 0, -1, -1, 2}}, 0);
    EXPECT_EQ((x / -1)(0, 2), INT32_MIN);
    EXPECT_EQ((x + 1)(1, 0), INT32_MIN);
    EXPECT_EQ((abs(x) * -x - relu(x))(2, 1), -12);
    EXPECT_EQ(sum(x).item(), 1);
    EXPECT_EQ(max(x).item(), INT32_MAX);
    expect_near(cast<double>(min(x, 0)), {{3}, {2, -7, INT32_MIN}}, 0);
    EXPECT_EQ(max(zeros<std::int32_t>({0})).item(), INT32_MIN);
  });
}

TEST(TensorMath, LongFloatSumsStayAccurate) {
  const Tensor<float> tenths({1 << 21, 2}, 0.1F);
  EXPECT_NEAR(mean(tenths).item(), 0.1, 1e-6);
  EXPECT_NEAR(mean(tenths, 0)(1), 0.1, 1e-6);
}

}  // namespace
}  // namespace ebb::testing
