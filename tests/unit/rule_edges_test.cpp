// The scalar rules where differences cannot judge them: ties, kinks, NaNs and extreme magnitudes.
#include <ebb/derivatives/scalar.h>
#include <gtest/gtest.h>

#include <limits>

#include "rule_checks.h"

namespace ebb::derivatives {
namespace {

using test::partials;
using List = std::vector<long double>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST(RuleEdges, StandardMinMaxAndClampPayTheOperandTheyReturn) {
  EXPECT_EQ(partials(min_derivative(2.0, 2.0)), (List{1, 0}));
  EXPECT_EQ(partials(max_derivative(2.0, 2.0)), (List{1, 0}));
  EXPECT_EQ(partials(min_derivative(not_a_number, 2.0)), (List{1, 0}));
  EXPECT_EQ(partials(max_derivative(2.0, not_a_number)), (List{1, 0}));
  EXPECT_EQ(partials(clamp_derivative(1.0, 1.0, 2.0)), (List{1, 0, 0}));
  EXPECT_EQ(partials(clamp_derivative(2.0, 1.0, 2.0)), (List{1, 0, 0}));
}

TEST(RuleEdges, MinimumAndMaximumSplitATieAndSkipNaN) {
  EXPECT_EQ(partials(minimum_derivative(2.0, 2.0)), (List{1, 0}));
  EXPECT_EQ(partials(maximum_derivative(2.0, 2.0)), (List{0, 1}));
  EXPECT_EQ(partials(minimum_derivative(3.0, 2.0)), (List{0, 1}));
  EXPECT_EQ(partials(maximum_derivative(3.0, 2.0)), (List{1, 0}));
  for (const auto rule : {+[](double a, double b) { return partials(minimum_derivative(a, b)); },
                          +[](double a, double b) { return partials(maximum_derivative(a, b)); }}) {
    EXPECT_EQ(rule(not_a_number, 2), (List{0, 1}));
    EXPECT_EQ(rule(2, not_a_number), (List{1, 0}));
  }
  EXPECT_EQ(minimum_derivative(not_a_number, 2.0).value, 2);
  EXPECT_EQ(maximum_derivative(2.0, not_a_number).value, 2);
}

TEST(RuleEdges, MinimumAndMaximumTakeMixedTypes) {
  static_assert(std::is_same_v<decltype(minimum(1.5F, 2)), float>);
  static_assert(std::is_same_v<decltype(maximum(1.5F, 2.0)), double>);
  static_assert(minimum(3, 2) == 2 && maximum(3, 2) == 3);
  EXPECT_EQ(minimum(1.5F, 2), 1.5F);
  EXPECT_EQ(maximum(0, -1.5), 0);
  EXPECT_EQ(maximum(not_a_number, 1), 1);
  EXPECT_EQ(minimum(1, not_a_number), 1);
}

TEST(RuleEdges, KinksAtZeroHaveDerivativeZero) {
  EXPECT_EQ(partials(abs_derivative(0.0)), List{0});
  EXPECT_EQ(partials(abs_derivative(-0.0F)), List{0});
  EXPECT_EQ(partials(copysign_derivative(0.0, -1.0)), (List{0, 0}));
  EXPECT_EQ(partials(fdim_derivative(1.0, 1.0)), (List{0, 0}));
  EXPECT_EQ(partials(hypot_derivative(0.0, 0.0)), (List{0, 0}));
  EXPECT_EQ(partials(hypot3_derivative(0.0, 0.0, 0.0)), (List{0, 0, 0}));
  EXPECT_EQ(partials(atan2_derivative(0.0, 0.0)), (List{0, 0}));
}

TEST(RuleEdges, PowAtZeroAndNegativeBases) {
  EXPECT_EQ(partials(pow_derivative(0.0, 0.0)), (List{0, 0}));
  EXPECT_EQ(partials(pow_derivative(0.0, 1.0)), (List{1, 0}));
  EXPECT_EQ(partials(pow_derivative(0.0, 2.0)), (List{0, 0}));
  EXPECT_EQ(partials(pow_derivative(0.0, 0.5)), (List{HUGE_VALL, 0}));
  EXPECT_EQ(partials(pow_derivative(HUGE_VAL, -1.0)), (List{0, 0}));
  EXPECT_EQ(partials(pow_derivative(1e-320, 0.0))[0], 0);
  EXPECT_EQ(partials(pow_derivative(-2.0, 3.0))[0], 12);
  EXPECT_EQ(partials(pow_derivative(-2.0, -2.0))[0], 0.25);
  EXPECT_TRUE(std::isnan(partials(pow_derivative(-2.0, 3.0))[1]));
}

TEST(RuleEdges, NothingOverflowsOrUnderflowsNeedlessly) {
  EXPECT_DOUBLE_EQ(std::get<0>(hypot_derivative(3e200, 4e200).pullback(1)), 0.6);
  EXPECT_DOUBLE_EQ(std::get<1>(hypot_derivative(3e-200, 4e-200).pullback(1)), 0.8);
  EXPECT_DOUBLE_EQ(std::get<0>(atan2_derivative(3e200, 4e200).pullback(1e200)), 0.16);
  EXPECT_DOUBLE_EQ(std::get<1>(atan2_derivative(3e-200, 4e-200).pullback(1e-200)), -0.12);
  EXPECT_EQ(partials(atan2_derivative(1.0, HUGE_VAL)), (List{0, 0}));
  EXPECT_DOUBLE_EQ(atan_derivative(-1e200).pullback(1e300), 1e-100);
  EXPECT_DOUBLE_EQ(asinh_derivative(-1e200).pullback(1), 1e-200);
  EXPECT_FLOAT_EQ(asinh_derivative(1e30F).pullback(1), 1e-30F);
  EXPECT_DOUBLE_EQ(acosh_derivative(1e200).pullback(1), 1e-200);
  EXPECT_DOUBLE_EQ(expm1_derivative(-100.0).pullback(1), std::exp(-100.0));
  EXPECT_DOUBLE_EQ(log10_derivative(1e308).pullback(1e308), 1 / std::log(10.0));
  EXPECT_DOUBLE_EQ(std::get<0>(pow_derivative(1e-200, 2.0).pullback(1)), 2e-200);
  EXPECT_EQ(ldexp_derivative(0x1p-1000, 1100).pullback(0x1p-1000), 0x1p100);
  EXPECT_EQ(tanh_derivative(800.0).pullback(1), 0);
  EXPECT_EQ(erf_derivative(1e200).pullback(1), 0);
}

TEST(RuleEdges, FmodCountsTheQuotientThatItUsed) { EXPECT_EQ(partials(fmod_derivative(1.0, 0.1)), (List{1, -9})); }

TEST(RuleEdges, PointerOutputsAreWritten) {
  for (const double x : {-5.25, 5.25, -3.0, 3.0, -0.0, 0.0, HUGE_VAL, -HUGE_VAL}) {
    double whole = 0;
    double expected_whole = 0;
    const double fraction = split_at_point(x, &whole);
    EXPECT_EQ(fraction, std::modf(x, &expected_whole));
    EXPECT_EQ(std::signbit(fraction), std::signbit(x));
    EXPECT_EQ(whole, expected_whole);
  }

  int exponent = 0;
  const auto mantissa = frexp_derivative(12.0, &exponent);
  EXPECT_EQ(exponent, 4);
  exponent = 0;  // The pullback must not read it again.
  EXPECT_EQ(mantissa.pullback(1), 0x1p-4);
}

}  // namespace
}  // namespace ebb::derivatives
