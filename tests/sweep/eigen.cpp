// Eigen's special functions.
// flags: -isystem /usr/include/eigen3
#include <unsupported/Eigen/SpecialFunctions>

namespace numext = Eigen::numext;

inline Eigen::Array2d twice(double x) { return {x, x}; }

// clang-format off
#define EACH_FUNCTION(X) \
  X(erf, numext::erf(a)) \
  X(erfc, numext::erfc(a)) \
  X(ndtri, numext::ndtri(a)) \
  X(lgamma, numext::lgamma(a)) \
  X(digamma, numext::digamma(a)) \
  X(polygamma, numext::polygamma<double>(m, b)) \
  X(hurwitz_zeta, numext::zeta(a, b)) \
  X(gamma_p, numext::igamma(a, b)) \
  X(gamma_p, 1 - numext::igammac(a, b)) \
  X(gamma_p_by_shape, numext::igamma_der_a(a, b)) \
  X(gamma_sample_by_shape, numext::gamma_sample_der_alpha(a, b)) \
  X(ibeta, numext::betainc(a, b, c)) \
  X(bessel_j0, numext::bessel_j0(a)) \
  X(bessel_j1, numext::bessel_j1(a)) \
  X(bessel_y0, numext::bessel_y0(a)) \
  X(bessel_y1, numext::bessel_y1(a)) \
  X(bessel_i0, numext::bessel_i0(a)) \
  X(bessel_i1, numext::bessel_i1(a)) \
  X(bessel_k0, numext::bessel_k0(a)) \
  X(bessel_k1, numext::bessel_k1(a)) \
  X(bessel_i0e, numext::bessel_i0e(a)) \
  X(bessel_i1e, numext::bessel_i1e(a)) \
  X(bessel_k0e, numext::bessel_k0e(a)) \
  X(bessel_k1e, numext::bessel_k1e(a)) \
  X(bessel_i1, Eigen::bessel_i1(twice(a)).mean()) \
  X(digamma, twice(a).digamma().mean()) \
  X(gamma_p, Eigen::igamma(twice(a), twice(b)).mean())
// clang-format on

#include "sweep.h"
