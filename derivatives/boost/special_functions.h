// Boost.Math's special functions. Their own paths read tables, sum finitely at whole numbers and stop at a root, so
// each has a model or is refused. Only the polynomials are differentiated as they are written. The tool includes this
// at the end of a file that uses any of them.
#pragma once

#include <ebb/derivatives/models/bessel.h>
#include <ebb/derivatives/models/elliptic.h>
#include <ebb/derivatives/polynomials.h>

#include <boost/math/special_functions/math_fwd.hpp>
#include <complex>

namespace ebb::models::boost_math {

namespace math = ::boost::math;

#define EBB_BOOST(name, ...) EBB_MODEL(math, name, ("boost::math::" #name), __VA_ARGS__)
/// For a function whose values another one needs.
#define EBB_BOOST_AS(Function, name, ...) EBB_MODEL_IN(Function, math::name, ("boost::math::" #name), __VA_ARGS__)

// ---- Elementary functions ----

EBB_BOOST(log1p, (T x), std::log1p(x))
EBB_BOOST(log1pmx, (T x), modelled<LogLessArgument>(y, x))
EBB_BOOST(expm1, (T x), std::expm1(x))
EBB_BOOST(powm1, (T x, T power), std::pow(x, power))
EBB_BOOST(sqrt1pm1, (T x), std::sqrt(1 + x))
EBB_BOOST(cbrt, (T x), std::cbrt(x))
EBB_BOOST(hypot, (T a, T b), std::hypot(a, b))
EBB_BOOST(asinh, (T x), std::asinh(x))
EBB_BOOST(acosh, (T x), std::acosh(x))
EBB_BOOST(atanh, (T x), std::atanh(x))
EBB_BOOST(sin_pi, (T x), modelled<SineOfHalfTurns>(y, x, 0))
EBB_BOOST(cos_pi, (T x), modelled<SineOfHalfTurns>(y, x, 1))
EBB_BOOST(sinc_pi, (T x), modelled<Sinc<false>>(y, x))
EBB_BOOST(sinhc_pi, (T x), modelled<Sinc<true>>(y, x))

// A step of a few units in the last place is a rounding error.
EBB_BOOST(nextafter, (T x, T /*toward*/), x)
EBB_BOOST(float_next, (T x), x)
EBB_BOOST(float_prior, (T x), x)
EBB_BOOST(float_advance, (T x, T /*steps*/), x)

// ---- Error functions ----

/// The x for which erf(x) is z.
template <class T>
T inverse_error(T x, T z) {
  return modelled<Inverse<Normal, 0>>(x * std::sqrt(T(2)), z / 2) / std::sqrt(T(2));
}

EBB_BOOST(erf, (T x), std::erf(x))
EBB_BOOST(erfc, (T x), std::erfc(x))
EBB_BOOST(erf_inv, (T z), inverse_error(y, z))
EBB_BOOST(erfc_inv, (T z), inverse_error(y, 1 - z))
EBB_BOOST(owens_t, (T h, T a), modelled<OwensT>(y, h, a))

// ---- Gamma functions ----

/// x (x + 1) ... (x + n - 1), or for a negative n the reciprocal of (x - 1) ... (x + n).
template <class T>
T rising_product(T x, T n) {
  const auto count = static_cast<int>(n);
  T product = 1;
  for (int k = 0; k < count; ++k) product *= x + static_cast<T>(k);
  for (int k = count; k < 0; ++k) product /= x + static_cast<T>(k);
  return product;
}

EBB_BOOST(tgamma, (T x), from_logarithm(y, std::lgamma(x)))
EBB_BOOST(tgamma1pm1, (T x), std::tgamma(1 + x))
EBB_BOOST(lgamma, (T x), std::lgamma(x))
EBB_BOOST(digamma, (T x), modelled<Polygamma>(y, 0, x))
EBB_BOOST(trigamma, (T x), modelled<Polygamma>(y, 1, x))
EBB_BOOST(polygamma, (T n, T x), modelled<Polygamma>(y, n, x))
EBB_BOOST(tgamma_ratio, (T a, T b), from_logarithm(y, std::lgamma(a) - std::lgamma(b)))
EBB_BOOST(tgamma_delta_ratio, (T a, T delta), from_logarithm(y, std::lgamma(a) - std::lgamma(a + delta)))
EBB_BOOST(rising_factorial, (T x, T n), rising_product(x, n))
EBB_BOOST(falling_factorial, (T x, T n), rising_product(x - (n - 1), n))

EBB_BOOST(gamma_p, (T a, T x), modelled<IncompleteGamma>(y, a, x))
EBB_BOOST(gamma_q, (T a, T x), -modelled<IncompleteGamma>(y, a, x))
EBB_BOOST(tgamma_lower, (T a, T x), unregularised<IncompleteGamma>(y, 1, std::lgamma(a), a, x))
EBB_BOOST(tgamma, (T a, T x), unregularised<IncompleteGamma>(y, -1, std::lgamma(a), a, x))
EBB_BOOST(gamma_p_derivative, (T a, T x), modelled<GammaDensity>(y, a, x))
EBB_BOOST(gamma_p_inv, (T a, T p), modelled<Inverse<IncompleteGamma, 1>>(y, a, p))
EBB_BOOST(gamma_q_inv, (T a, T q), modelled<Inverse<IncompleteGamma, 1>>(y, a, 1 - q))
EBB_BOOST(gamma_p_inva, (T x, T p), modelled<Inverse<IncompleteGamma, 0>>(y, p, x))
EBB_BOOST(gamma_q_inva, (T x, T q), modelled<Inverse<IncompleteGamma, 0>>(y, 1 - q, x))

// ---- Beta functions ----

EBB_BOOST(beta, (T a, T b), from_logarithm(y, log_beta(a, b)))
EBB_BOOST(ibeta, (T a, T b, T x), modelled<IncompleteBeta>(y, a, b, x))
EBB_BOOST(ibetac, (T a, T b, T x), -modelled<IncompleteBeta>(y, a, b, x))
EBB_BOOST(beta, (T a, T b, T x), unregularised<IncompleteBeta>(y, 1, log_beta(a, b), a, b, x))
EBB_BOOST(betac, (T a, T b, T x), unregularised<IncompleteBeta>(y, -1, log_beta(a, b), a, b, x))
EBB_BOOST(ibeta_derivative, (T a, T b, T x), modelled<BetaDensity>(y, a, b, x))
EBB_BOOST_AS(IbetaInv, ibeta_inv, (T a, T b, T p), modelled<Inverse<IncompleteBeta, 2>>(y, a, b, p))
EBB_BOOST_AS(IbetacInv, ibetac_inv, (T a, T b, T q), modelled<Inverse<IncompleteBeta, 2>>(y, a, b, 1 - q))
EBB_BOOST(ibeta_inva, (T b, T x, T p), modelled<Inverse<IncompleteBeta, 0>>(y, p, b, x))
EBB_BOOST(ibetac_inva, (T b, T x, T q), modelled<Inverse<IncompleteBeta, 0>>(y, 1 - q, b, x))
EBB_BOOST(ibeta_invb, (T a, T x, T p), modelled<Inverse<IncompleteBeta, 1>>(y, a, p, x))
EBB_BOOST(ibetac_invb, (T a, T x, T q), modelled<Inverse<IncompleteBeta, 1>>(y, a, 1 - q, x))

/// The overloads that also give 1 - x. The smaller of the two has the digits, so the derivatives are taken there.
template <class Function, class T, class... Options>
T invert_beta(T a, T b, T given, T p, T* complement, const Options&... options) {
  T rest = 0;
  const T x = Function::value(a, b, given, &rest, options...);
  using Root = Inverse<IncompleteBeta, 2>;
  const T formula = x <= rest ? modelled<Root>(x, a, b, p) : -modelled<Root>(rest, b, a, 1 - p);
  if (complement != nullptr) *complement = revalued(rest, -formula);
  return revalued(x, formula);
}

template <class A, class B, class P, class T, class... Options, IfFloating<T> = true>
[[ebb::stands_for("boost::math::ibeta_inv")]] T invert_lower(A a, B b, P p, T* complement, const Options&... options) {
  return invert_beta<IbetaInv, T>(a, b, p, p, complement, options...);
}

template <class A, class B, class Q, class T, class... Options, IfFloating<T> = true>
[[ebb::stands_for("boost::math::ibetac_inv")]] T invert_upper(A a, B b, Q q, T* complement, const Options&... options) {
  return invert_beta<IbetacInv, T>(a, b, q, 1 - q, complement, options...);
}

// ---- Bessel and Airy functions ----

// Of a function's model, with the user's policy.
#define EBB_CYLINDER(Kind) Bessel<Cylinder::Kind, Neighbours<Bessel##Kind, Options...>>
#define EBB_SPHERE(Kind) SphericalBessel<Neighbours<Spherical##Kind, Options...>>

EBB_BOOST_AS(BesselJ, cyl_bessel_j, (T nu, T x), modelled<EBB_CYLINDER(J)>(y, nu, x))
EBB_BOOST_AS(BesselY, cyl_neumann, (T nu, T x), modelled<EBB_CYLINDER(Y)>(y, nu, x))
EBB_BOOST_AS(BesselI, cyl_bessel_i, (T nu, T x), modelled<EBB_CYLINDER(I)>(y, nu, x))
EBB_BOOST_AS(BesselK, cyl_bessel_k, (T nu, T x), modelled<EBB_CYLINDER(K)>(y, nu, x))
EBB_BOOST_AS(SphericalJ, sph_bessel, (T n, T x), modelled<EBB_SPHERE(J)>(y, n, x))
EBB_BOOST_AS(SphericalY, sph_neumann, (T n, T x), modelled<EBB_SPHERE(Y)>(y, n, x))
EBB_BOOST(cyl_bessel_j_prime, (T nu, T x), slope_of<EBB_CYLINDER(J), 1>(nu, x))
EBB_BOOST(cyl_neumann_prime, (T nu, T x), slope_of<EBB_CYLINDER(Y), 1>(nu, x))
EBB_BOOST(cyl_bessel_i_prime, (T nu, T x), slope_of<EBB_CYLINDER(I), 1>(nu, x))
EBB_BOOST(cyl_bessel_k_prime, (T nu, T x), slope_of<EBB_CYLINDER(K), 1>(nu, x))
EBB_BOOST(sph_bessel_prime, (T n, T x), slope_of<EBB_SPHERE(J), 1>(n, x))
EBB_BOOST(sph_neumann_prime, (T n, T x), slope_of<EBB_SPHERE(Y), 1>(n, x))
EBB_BOOST(cyl_bessel_j_zero, (T nu, T /*index*/), modelled<Inverse<EBB_CYLINDER(J), 1>>(y, nu, 0))
EBB_BOOST(cyl_neumann_zero, (T nu, T /*index*/), modelled<Inverse<EBB_CYLINDER(Y), 1>>(y, nu, 0))

#undef EBB_CYLINDER
#undef EBB_SPHERE

struct AiryAi {
  template <class T, class... Options>
  static T value(int order, T x, const Options&... options) {
    return order == 0 ? math::airy_ai(x, options...) : math::airy_ai_prime(x, options...);
  }
};

struct AiryBi {
  template <class T, class... Options>
  static T value(int order, T x, const Options&... options) {
    return order == 0 ? math::airy_bi(x, options...) : math::airy_bi_prime(x, options...);
  }
};

EBB_BOOST(airy_ai, (T x), modelled<Airy<Neighbours<AiryAi, Options...>, 0>>(y, x))
EBB_BOOST(airy_bi, (T x), modelled<Airy<Neighbours<AiryBi, Options...>, 0>>(y, x))
EBB_BOOST(airy_ai_prime, (T x), modelled<Airy<Neighbours<AiryAi, Options...>, 1>>(y, x))
EBB_BOOST(airy_bi_prime, (T x), modelled<Airy<Neighbours<AiryBi, Options...>, 1>>(y, x))

// ---- The zeta function, exponential integrals and Lambert's W ----

EBB_BOOST(zeta, (T s), modelled<RiemannZeta>(y, s))
EBB_BOOST(expint, (T x), modelled<ExponentialIntegral>(y, x))
EBB_BOOST(expint, (T n, T x), modelled<GeneralisedExponentialIntegral<Library>>(y, n, x))

template <class T>
T lambert_slope(T w) {
  return std::exp(-w) / (1 + w);
}

EBB_BOOST(lambert_w0, (T x), modelled<LambertW>(y, x))
EBB_BOOST(lambert_wm1, (T x), modelled<LambertW>(y, x))
EBB_BOOST(lambert_w0_prime, (T x), lambert_slope(math::lambert_w0(x, Options()...)))
EBB_BOOST(lambert_wm1_prime, (T x), lambert_slope(math::lambert_wm1(x, Options()...)))

// ---- Elliptic integrals and functions ----

EBB_BOOST(ellint_1, (T k), modelled<EllipticIntegral<Legendre::F>>(y, k, 0))
EBB_BOOST(ellint_2, (T k), modelled<EllipticIntegral<Legendre::E>>(y, k, 0))
EBB_BOOST(ellint_d, (T k), modelled<EllipticIntegral<Legendre::D>>(y, k, 0))
EBB_BOOST(ellint_3, (T k, T nu), modelled<EllipticIntegral<Legendre::Pi>>(y, k, nu))
EBB_BOOST(ellint_1, (T k, T phi), modelled<EllipticIntegral<Legendre::F>>(y, k, 0, phi))
EBB_BOOST(ellint_2, (T k, T phi), modelled<EllipticIntegral<Legendre::E>>(y, k, 0, phi))
EBB_BOOST(ellint_d, (T k, T phi), modelled<EllipticIntegral<Legendre::D>>(y, k, 0, phi))
EBB_BOOST(ellint_3, (T k, T nu, T phi), modelled<EllipticIntegral<Legendre::Pi>>(y, k, nu, phi))
EBB_BOOST(ellint_rf, (T a, T b, T c), modelled<CarlsonF>(y, a, b, c))
EBB_BOOST(ellint_rc, (T a, T b), modelled<CarlsonF>(y, a, b, b))
EBB_BOOST(ellint_rd, (T a, T b, T c), modelled<CarlsonJ>(y, a, b, c, c))
EBB_BOOST(ellint_rj, (T a, T b, T c, T p), modelled<CarlsonJ>(y, a, b, c, p))

template <class... Arguments>
[[no_derivative]] auto jacobi_values(Arguments... given) {
  return math::jacobi_elliptic(given...);
}

// The twelve functions from jacobi_sn to jacobi_ns are quotients of these three.
template <class K, class U, class T, class... Options, IfFloating<T> = true>
[[ebb::stands_for("boost::math::jacobi_elliptic")]] T jacobi(K k, U u, T* cn, T* dn, const Options&... options) {
  T cosine = 0;
  T delta = 0;
  const T sine = jacobi_values(k, u, &cosine, &delta, options...);
  if (cn != nullptr) *cn = modelled<JacobiFunction<1>>(cosine, k, u);
  if (dn != nullptr) *dn = modelled<JacobiFunction<2>>(delta, k, u);
  return modelled<JacobiFunction<0>>(sine, k, u);
}

// ---- Spherical harmonics, which Boost takes of |sin θ| ----

/// The factor of exp(imφ).
template <class T>
T polar_factor(T degree, T order, T theta) {
  const auto l = static_cast<unsigned>(degree);
  const auto m = static_cast<unsigned>(std::fabs(order));
  if (m > l) return 0;
  long double factor = std::sqrt((2 * l + 1) / (4 * kPi<long double>));
  for (unsigned k = 0; k < m; ++k)
    factor *= std::sin(theta) / derivatives::detail::ladder_factor<long double>(l, k) * (order > 0 ? -1 : 1);
  return static_cast<T>(factor * derivatives::detail::legendre_differentiated(l, m, std::cos(theta)));
}

EBB_BOOST(spherical_harmonic_r, (T l, T m, T theta, T phi), polar_factor(l, m, theta) * std::cos(m * phi))
EBB_BOOST(spherical_harmonic_i, (T l, T m, T theta, T phi), polar_factor(l, m, theta) * std::sin(m * phi))

template <class A, class B, class... Options>
[[ebb::stands_for("boost::math::spherical_harmonic")]] auto harmonic(unsigned l, int m, A theta, B phi,
                                                                     const Options&... options) {
  return std::complex(math::spherical_harmonic_r(l, m, theta, phi, options...),
                      math::spherical_harmonic_i(l, m, theta, phi, options...));
}

#undef EBB_BOOST
#undef EBB_BOOST_AS

// ---- Refusals ----

[[ebb::refuses("use cyl_bessel_j and cyl_neumann, or sph_bessel and sph_neumann", "boost::math::*_hankel_*")]] void
hankel_functions();

[[ebb::refuses("write it with ellint_1 and ellint_2", "boost::math::jacobi_zeta", "boost::math::heuman_lambda",
               "boost::math::ellint_rg")]] void
other_elliptic_integrals();

[[ebb::refuses("use the function of that name in <complex>", "boost::math::asin", "boost::math::acos",
               "boost::math::atan")]] void
complex_functions();

[[ebb::refuses("", "boost::math::hypergeometric_*F*", "boost::math::log_hypergeometric_*", "boost::math::jacobi_theta*",
               "boost::math::jacobi_elliptic", "boost::math::lgamma_*")]] void
others();

}  // namespace ebb::models::boost_math
