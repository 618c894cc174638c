// Derivatives of the error and gamma functions.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/derivatives/detail/digamma.h>
#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::erf, ::erff, ::erfl)]] auto erf_derivative(T x) {
  return with_pullback(std::erf(x), [x](T v) { return v * (detail::two_over_root_pi<T> * std::exp(-x * x)); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::erfc, ::erfcf, ::erfcl)]] auto erfc_derivative(T x) {
  return with_pullback(std::erfc(x), [x](T v) { return -v * (detail::two_over_root_pi<T> * std::exp(-x * x)); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::lgamma, ::lgammaf, ::lgammal)]] auto lgamma_derivative(T x) {
  const T slope = detail::digamma(x);
  return with_pullback(std::lgamma(x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::tgamma, ::tgammaf, ::tgammal)]] auto tgamma_derivative(T x) {
  const T y = std::tgamma(x);
  const T psi = detail::digamma(x);
  return with_pullback(y, [y, psi](T v) { return v * y * psi; });
}

// The libraries' own algorithms for the other special functions are reached only where the tool has not included their
// stand-ins, as in a file that was preprocessed first.
[[ebb::refuses("use C++17's function, with <ebb/derivatives/special_functions.h> included after it",
               "std::*::__riemann_zeta", "std::*::__expint", "std::*::__cyl_bessel_i", "std::*::__cyl_bessel_j",
               "std::*::__cyl_bessel_k", "std::*::__cyl_neumann_n", "std::*::__sph_bessel", "std::*::__sph_neumann",
               "std::*::__ellint_rf", "std::*::__ellint_1", "std::*::__ellint_2", "std::*::__ellint_3",
               "std::*::__comp_ellint_2", "std::*::__comp_ellint_3")]] void
standard_algorithms();

[[ebb::refuses("include <ebb/derivatives/boost/distributions.h> after Boost.Math", "boost::math::detail::gamma_imp",
               "boost::math::detail::lgamma_imp", "boost::math::detail::gamma_incomplete_imp",
               "boost::math::detail::gamma_p_derivative_imp", "boost::math::detail::digamma_imp",
               "boost::math::detail::erf_imp", "boost::math::detail::erf_inv_imp", "boost::math::detail::beta_imp",
               "boost::math::detail::ibeta_imp", "boost::math::detail::ibeta_derivative_imp",
               "boost::math::detail::zeta_imp", "boost::math::detail::bessel_jy",
               "boost::math::detail::bessel_ik")]] void
boost_algorithms();

// libstdc++'s extensions, which return a constant at zero.
[[ebb::refuses("", "std::*::__airy", "std::*::__hyperg", "std::*::__conf_hyperg")]] void gnu_extensions();

}  // namespace ebb::derivatives
