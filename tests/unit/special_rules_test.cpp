// The rules for special functions, against finite differences and known values.
#include <ebb/derivatives/scalar.h>
#include <gtest/gtest.h>

#include "rule_checks.h"

namespace ebb::derivatives {
namespace {

TEST(SpecialRules, ErrorAndGamma) {
  for (const double at : {-2.4, -0.5, 0.3, 1.0, 14.5}) {
    EXPECT_RULE(erf, at);
    EXPECT_RULE(erfc, at);
    EXPECT_RULE(lgamma, at);
    EXPECT_RULE(tgamma, at);
  }
}

TEST(SpecialRules, DigammaHasFullPrecision) {
  constexpr long double euler = 0.577215664901532860606512090082402431L;
  constexpr long double tolerance = 16 * std::numeric_limits<long double>::epsilon();
  EXPECT_LT(std::fabs(detail::digamma(1.0L) + euler), tolerance);
  EXPECT_LT(std::fabs(detail::digamma(-0.5L) - (2 - euler - 2 * std::log(2.0L))), tolerance);
  EXPECT_DOUBLE_EQ(detail::digamma(1e300), std::log(1e300));
  EXPECT_DOUBLE_EQ(detail::digamma(1e-300), -1e300);
}

#ifdef __cpp_lib_math_special_functions

TEST(SpecialRules, Polynomials) {
  for (const unsigned n : {0U, 1U, 4U}) {
    EXPECT_RULE_WITH(legendre, (n, x...), -0.3);
    EXPECT_RULE_WITH(hermite, (n, x...), -1.3);
    EXPECT_RULE_WITH(laguerre, (n, x...), 1.3);
    for (unsigned m = 0; m <= n + 1; ++m) {
      EXPECT_RULE_WITH(assoc_legendre, (n, m, x...), 0.6);
      EXPECT_RULE_WITH(assoc_laguerre, (n, m, x...), 1.3);
      for (const double theta : {-0.7, 0.7, 2.0, 4.0}) EXPECT_RULE_WITH(sph_legendre, (n, m, x...), theta);
    }
  }
}

TEST(SpecialRules, LegendreIsRegularAtTheEnds) {
  EXPECT_EQ(legendre_derivative(4, 1.0).pullback(1), 10);
  EXPECT_EQ(legendre_derivative(4, -1.0).pullback(1), -10);
  EXPECT_EQ(assoc_legendre_derivative(2, 2, 1.0).pullback(1), -6);
}

#endif

#if defined(__GLIBC__) && defined(_GNU_SOURCE)

TEST(SpecialRules, GlibcExtensions) {
  int sign = 0;
  for (const double at : {0.8, 4.5}) {
    test::expect_rule("exp10", ::exp10l, [](auto x) { return exp10_derivative(x); }, at);
    test::expect_rule("lgamma_r", ::lgammal, [&](auto x) { return lgamma_r_derivative(x, &sign); }, at);
    test::expect_rule("j0", ::j0l, [](auto x) { return j0_derivative(x); }, at);
    test::expect_rule("j1", ::j1l, [](auto x) { return j1_derivative(x); }, at);
    test::expect_rule("y0", ::y0l, [](auto x) { return y0_derivative(x); }, at);
    test::expect_rule("y1", ::y1l, [](auto x) { return y1_derivative(x); }, at);
    for (const int n : {-2, 0, 3}) {
      test::expect_rule("jn", [n](auto x) { return ::jnl(n, x); }, [n](auto x) { return jn_derivative(n, x); }, at);
      test::expect_rule("yn", [n](auto x) { return ::ynl(n, x); }, [n](auto x) { return yn_derivative(n, x); }, at);
    }
  }
  EXPECT_EQ(sign, 1);
}

#endif

}  // namespace
}  // namespace ebb::derivatives
