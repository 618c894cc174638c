// Boost.Math's special functions.
#include <boost/math/special_functions/acosh.hpp>
#include <boost/math/special_functions/airy.hpp>
#include <boost/math/special_functions/asinh.hpp>
#include <boost/math/special_functions/atanh.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/bessel_prime.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/chebyshev.hpp>
#include <boost/math/special_functions/ellint_3.hpp>
#include <boost/math/special_functions/ellint_d.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/hermite.hpp>
#include <boost/math/special_functions/jacobi_elliptic.hpp>
#include <boost/math/special_functions/laguerre.hpp>
#include <boost/math/special_functions/lambert_w.hpp>
#include <boost/math/special_functions/owens_t.hpp>
#include <boost/math/special_functions/sinc.hpp>
#include <boost/math/special_functions/sinhc.hpp>
#include <boost/math/special_functions/spherical_harmonic.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <boost/math/special_functions/zeta.hpp>

namespace math = boost::math;

inline double complement_of_root(double a, double b, double q) {
  double complement = 0;
  math::ibetac_inv(a, b, q, &complement);
  return complement;
}

// clang-format off
#define EACH_FUNCTION(X) \
  X(log1p, math::log1p(a)) \
  X(log1pmx, math::log1pmx(a)) \
  X(expm1, math::expm1(a)) \
  X(sqrt1pm1, math::sqrt1pm1(a)) \
  X(cbrt, math::cbrt(a)) \
  X(asinh, math::asinh(a)) \
  X(acosh, math::acosh(a)) \
  X(atanh, math::atanh(a)) \
  X(sin_pi, math::sin_pi(a)) \
  X(cos_pi, math::cos_pi(a)) \
  X(erf, math::erf(a)) \
  X(erfc, math::erfc(a)) \
  X(erf_inv, math::erf_inv(a)) \
  X(erfc_inv, math::erfc_inv(a)) \
  X(tgamma, math::tgamma(a)) \
  X(tgamma1pm1, math::tgamma1pm1(a)) \
  X(lgamma, math::lgamma(a)) \
  X(digamma, math::digamma(a)) \
  X(trigamma, math::trigamma(a)) \
  X(zeta, math::zeta(a)) \
  X(expint, math::expint(a)) \
  X(lambert_w0, math::lambert_w0(a)) \
  X(lambert_wm1, math::lambert_wm1(a)) \
  X(lambert_w0_prime, math::lambert_w0_prime(a)) \
  X(airy_ai, math::airy_ai(a)) \
  X(airy_bi, math::airy_bi(a)) \
  X(airy_ai_prime, math::airy_ai_prime(a)) \
  X(airy_bi_prime, math::airy_bi_prime(a)) \
  X(hypot, math::hypot(a, b)) \
  X(powm1, math::powm1(a, b)) \
  X(owens_t, math::owens_t(a, b)) \
  X(tgamma_ratio, math::tgamma_ratio(a, b)) \
  X(tgamma_delta_ratio, math::tgamma_delta_ratio(a, b)) \
  X(gamma_p, math::gamma_p(a, b)) \
  X(gamma_p_inv, math::gamma_p_inv(a, b)) \
  X(beta, math::beta(a, b)) \
  X(ellint_1, math::ellint_1(a, b)) \
  X(ellint_2, math::ellint_2(a, b)) \
  X(ellint_d, math::ellint_d(a, b)) \
  X(ellint_rc, math::ellint_rc(a, b)) \
  X(jacobi_sn, math::jacobi_sn(a, b)) \
  X(jacobi_cn, math::jacobi_cn(a, b)) \
  X(jacobi_dn, math::jacobi_dn(a, b)) \
  X(jacobi_sd, math::jacobi_sd(a, b)) \
  X(ibeta, math::ibeta(a, b, c)) \
  X(ibeta_inv, math::ibeta_inv(a, b, c)) \
  X(ellint_3, math::ellint_3(a, b, c)) \
  X(ellint_rf, math::ellint_rf(a, b, c)) \
  X(ellint_rd, math::ellint_rd(a, b, c)) \
  X(bessel_j, math::cyl_bessel_j(a, b)) \
  X(bessel_j_of_negative_order, math::cyl_bessel_j(a, b)) \
  X(bessel_j_prime, math::cyl_bessel_j_prime(a, b)) \
  X(bessel_y, math::cyl_neumann(a, b)) \
  X(bessel_y_of_negative_order, math::cyl_neumann(a, b)) \
  X(bessel_y_prime, math::cyl_neumann_prime(a, b)) \
  X(bessel_i, math::cyl_bessel_i(a, b)) \
  X(bessel_i_of_negative_order, math::cyl_bessel_i(a, b)) \
  X(bessel_i_prime, math::cyl_bessel_i_prime(a, b)) \
  X(bessel_k, math::cyl_bessel_k(a, b)) \
  X(bessel_k_of_negative_order, math::cyl_bessel_k(a, b)) \
  X(bessel_k_prime, math::cyl_bessel_k_prime(a, b)) \
  X(bessel_j1, math::cyl_bessel_j(1, a)) \
  X(bessel_j_zero, math::cyl_bessel_j_zero(a, 1)) \
  X(bessel_y_zero, math::cyl_neumann_zero(a, 1)) \
  X(sph_bessel, math::sph_bessel(m, b)) \
  X(sph_neumann, math::sph_neumann(m, b)) \
  X(sph_bessel_prime, math::sph_bessel_prime(m, b)) \
  X(sph_neumann_prime, math::sph_neumann_prime(m, b)) \
  X(identity, math::float_next(a)) \
  X(sinc, math::sinc_pi(a)) \
  X(sinhc, math::sinhc_pi(a)) \
  X(expint_n, math::expint(m, b)) \
  X(polygamma, math::polygamma(m, b)) \
  X(rising_factorial, math::rising_factorial(b, m)) \
  X(falling_factorial, math::falling_factorial(b, m)) \
  X(gamma_p, 1 - math::gamma_q(a, b)) \
  X(gamma_lower, math::tgamma_lower(a, b)) \
  X(gamma_upper, math::tgamma(a, b)) \
  X(gamma_density, math::gamma_p_derivative(a, b)) \
  X(gamma_p_inv, math::gamma_q_inv(a, 1 - b)) \
  X(gamma_p_inva, math::gamma_p_inva(b, a)) \
  X(gamma_p_inva, math::gamma_q_inva(b, 1 - a)) \
  X(ibeta, 1 - math::ibetac(a, b, c)) \
  X(beta_lower, math::beta(a, b, c)) \
  X(beta_upper, math::betac(a, b, c)) \
  X(beta_density, math::ibeta_derivative(a, b, c)) \
  X(ibeta_inv, math::ibetac_inv(a, b, 1 - c)) \
  X(ibeta_inv, 1 - complement_of_root(a, b, 1 - c)) \
  X(ibeta_inva, math::ibeta_inva(b, c, a)) \
  X(ibeta_inva, math::ibetac_inva(b, c, 1 - a)) \
  X(ibeta_invb, math::ibeta_invb(a, c, b)) \
  X(ibeta_invb, math::ibetac_invb(a, c, 1 - b)) \
  X(comp_ellint_1, math::ellint_1(a)) \
  X(comp_ellint_2, math::ellint_2(a)) \
  X(comp_ellint_3, math::ellint_3(a, b)) \
  X(comp_ellint_d, math::ellint_d(a)) \
  X(ellint_rj, math::ellint_rj(a, b, c, d)) \
  X(spherical_harmonic_real, math::spherical_harmonic_r(m, n, c, d)) \
  X(spherical_harmonic_imag, math::spherical_harmonic(m, n, c, d).imag()) \
  X(legendre, math::legendre_p(m, b)) \
  X(assoc_legendre, math::legendre_p(3, 2, a)) \
  X(legendre_q, math::legendre_q(2, a)) \
  X(hermite, math::hermite(m, b)) \
  X(laguerre, math::laguerre(m, b)) \
  X(chebyshev_t, math::chebyshev_t(m, b))
// clang-format on

#include "sweep.h"
