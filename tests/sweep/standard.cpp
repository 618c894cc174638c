// The special functions of <cmath>.
#include <cmath>

// clang-format off
#define EACH_FUNCTION(X) \
  X(erf, std::erf(a)) \
  X(erfc, std::erfc(a)) \
  X(tgamma, std::tgamma(a)) \
  X(lgamma, std::lgamma(a)) \
  X(beta, std::beta(a, b)) \
  X(expint, std::expint(a)) \
  X(zeta, std::riemann_zeta(a)) \
  X(bessel_j, std::cyl_bessel_j(a, b)) \
  X(bessel_y, std::cyl_neumann(a, b)) \
  X(bessel_i, std::cyl_bessel_i(a, b)) \
  X(bessel_k, std::cyl_bessel_k(a, b)) \
  X(sph_bessel, std::sph_bessel(m, b)) \
  X(sph_neumann, std::sph_neumann(m, b)) \
  X(comp_ellint_1, std::comp_ellint_1(a)) \
  X(comp_ellint_2, std::comp_ellint_2(a)) \
  X(comp_ellint_3, std::comp_ellint_3(a, b)) \
  X(ellint_1, std::ellint_1(a, b)) \
  X(ellint_2, std::ellint_2(a, b)) \
  X(ellint_3, std::ellint_3(a, b, c)) \
  X(legendre, std::legendre(m, b)) \
  X(assoc_legendre, std::assoc_legendre(3, 2, a)) \
  X(hermite, std::hermite(m, b)) \
  X(laguerre, std::laguerre(m, b))
// clang-format on

#include "sweep.h"
