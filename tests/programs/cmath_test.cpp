// Each function of <cmath> through a generated pullback, in each floating type, against finite differences.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "../unit/rule_checks.h"

// clang-format off
#define EACH_EXPRESSION(X) \
  X(sin(x)) X(cos(x)) X(tan(x)) X(asin(x)) X(acos(x)) X(atan(x)) X(atan2(x, y)) \
  X(sinh(x)) X(cosh(x)) X(tanh(x)) X(asinh(x)) X(acosh(y)) X(atanh(x)) \
  X(exp(x)) X(exp2(x)) X(expm1(x)) X(log(x)) X(log2(x)) X(log10(x)) X(log1p(x)) X(logb(x)) \
  X(sqrt(x)) X(cbrt(-x)) X(pow(x, y)) X(pow(-x, 3)) X(pow(2, y)) X(hypot(x, y)) X(hypot(x, y, x * y)) \
  X(floor(y)) X(ceil(y)) X(trunc(y)) X(round(y)) X(nearbyint(y)) X(rint(y)) X(lround(y) * x) X(ilogb(x) * y) \
  X(fmod(y, x)) X(remainder(y, x)) X(remquo(y, x, &integer)) X(frexp(y, &integer)) X(modf(y, &whole) + whole) \
  X(ldexp(x, 3)) X(scalbn(x, -2)) X(scalbln(x, 2L)) X(nextafter(x, y)) X(nexttoward(x, y)) \
  X(abs(-x)) X(fabs(x)) X(copysign(x, -y)) X(fdim(y, x)) X(fma(x, y, x)) \
  X(fmin(x, y)) X(fmax(x, y)) X(min(x, y)) X(max(x, y)) X(clamp(x + y, x, y)) \
  X(erf(x)) X(erfc(x)) X(lgamma(x)) X(tgamma(x)) X(beta(x, y)) X(expint(x)) \
  X(cyl_bessel_j(T{2}, y)) X(cyl_bessel_i(T{2}, y)) X(cyl_bessel_k(T{2}, y)) X(cyl_neumann(T{2}, y)) \
  X(sph_bessel(2, y)) X(sph_neumann(2, y)) X(legendre(3, x)) X(hermite(3, x)) X(laguerre(3, x)) \
  X(assoc_legendre(3, 1, x)) X(assoc_laguerre(3, 1, x)) X(sph_legendre(3, 1, x)) \
  X(comp_ellint_1(x)) X(comp_ellint_2(x)) X(ellint_1(x, y)) X(ellint_2(x, y))
// clang-format on

namespace {

#define NAME(expression) #expression,
constexpr const char* names[] = {EACH_EXPRESSION(NAME)};

// All in one function, because each request has a cost in compile time.
template <class T>
T evaluate(int which, T x, T y) {
  int integer = 0;
  T whole = 0;
#define CASE(expression) \
  if (which-- == 0) return static_cast<T>(std::expression);
  EACH_EXPRESSION(CASE)
  return NAN;
}

template <class T>
void check_each(long double tolerance) {
  for (int which = 0; which < static_cast<int>(std::size(names)); ++which) {
    SCOPED_TRACE(names[which]);
    const auto function = [which](auto... point) { return evaluate(which, point...); };
    const auto generated = [which](T x, T y) {
      auto [value, pullback] = ebb::value_with_pullback<evaluate<T>>(which, x, y);
      return ebb::with_pullback(value, std::move(pullback));
    };
    ebb::test::expect_rule_in<T>(tolerance, function, generated, 0.4, 1.7);
  }
}

TEST(Cmath, InFloat) { check_each<float>(2e-5L); }
TEST(Cmath, InDouble) { check_each<double>(1e-11L); }
TEST(Cmath, InLongDouble) { check_each<long double>(1e-11L); }

}  // namespace
