// The rules for elementary functions, against finite differences at ordinary points.
#include <ebb/derivatives/scalar.h>
#include <gtest/gtest.h>

#include "rule_checks.h"

namespace ebb::derivatives {
namespace {

TEST(ScalarRules, Trigonometric) {
  for (const double at : {-0.7, 0.0, 0.4}) {
    EXPECT_RULE(sin, at);
    EXPECT_RULE(cos, at);
    EXPECT_RULE(tan, at);
    EXPECT_RULE(asin, at);
    EXPECT_RULE(acos, at);
    EXPECT_RULE(atan, 5 * at);
    EXPECT_RULE(atan2, at, 1.3);
    EXPECT_RULE(atan2, -0.6, at);
  }
}

TEST(ScalarRules, Hyperbolic) {
  for (const double at : {-0.7, 0.0, 0.4}) {
    EXPECT_RULE(sinh, at);
    EXPECT_RULE(cosh, at);
    EXPECT_RULE(tanh, at);
    EXPECT_RULE(asinh, at);
    EXPECT_RULE(acosh, 2 + at);
    EXPECT_RULE(atanh, at);
  }
}

TEST(ScalarRules, ExponentialsAndPowers) {
  for (const double at : {0.3, 1.0, 6.5}) {
    EXPECT_RULE(exp, at);
    EXPECT_RULE(exp2, at);
    EXPECT_RULE(expm1, -at);
    EXPECT_RULE(log, at);
    EXPECT_RULE(log2, at);
    EXPECT_RULE(log10, at);
    EXPECT_RULE(log1p, at);
    EXPECT_RULE(sqrt, at);
    EXPECT_RULE(cbrt, -at);
    for (const double exponent : {-1.5, 0.0, 1.0, 2.0}) EXPECT_RULE(pow, at, exponent);
    EXPECT_RULE(hypot, at, -2.0);
    test::expect_rule(
        "hypot3", [](auto... x) { return std::hypot(x...); }, [](auto... x) { return hypot3_derivative(x...); }, at,
        -2.0, 0.5);
  }
}

TEST(ScalarRules, Rounding) {
  for (const double at : {-2.7, 5.3}) {
    EXPECT_RULE(floor, at);
    EXPECT_RULE(ceil, at);
    EXPECT_RULE(trunc, at);
    EXPECT_RULE(round, at);
    EXPECT_RULE(nearbyint, at);
    EXPECT_RULE(rint, at);
    EXPECT_RULE(logb, at);
  }
}

TEST(ScalarRules, PiecesOfANumber) {
  int integer = 0;
  for (const double at : {-2.7, 5.3}) {
    EXPECT_RULE(fmod, at, 1.7);
    EXPECT_RULE(remainder, at, -1.7);
    EXPECT_RULE_WITH(remquo, (x..., &integer), at, 1.7);
    EXPECT_RULE_WITH(frexp, (x..., &integer), at);
    EXPECT_RULE_WITH(ldexp, (x..., 3), at);
    EXPECT_RULE_WITH(scalbln, (x..., -5L), at);
    EXPECT_RULE(nextafter, at, 1.0);
    EXPECT_RULE(nexttoward, at, 1.0);
  }
}

TEST(ScalarRules, ArithmeticAndChoices) {
  for (const double at : {-2.7, 0.5, 5.3}) {
    EXPECT_RULE(abs, at);
    EXPECT_RULE(copysign, at, -1.0);
    EXPECT_RULE(fdim, at, 1.0);
    EXPECT_RULE(fma, at, 1.7, -0.6);
    EXPECT_RULE(min, at, 1.0);
    EXPECT_RULE(max, at, 1.0);
    EXPECT_RULE(clamp, at, -1.0, 1.0);
#ifdef __cpp_lib_interpolate
    EXPECT_RULE(lerp, at, 1.7, 0.3);
#endif
  }
}

}  // namespace
}  // namespace ebb::derivatives
