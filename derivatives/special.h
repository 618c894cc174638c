// Derivatives of the error and gamma functions and their relatives.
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

#ifdef __cpp_lib_math_special_functions

template <class T, IfFloating<T> = true>
[[derivative_of(std::beta, std::betaf, std::betal)]] auto beta_derivative(T a, T b) {
  const T value = std::beta(a, b);
  const T psi_of_sum = detail::digamma(a + b);
  const T by_a = value * (detail::digamma(a) - psi_of_sum);
  const T by_b = value * (detail::digamma(b) - psi_of_sum);
  return with_pullback(value, [by_a, by_b](T v) { return std::tuple<T, T>{v * by_a, v * by_b}; });
}

// e^x / x, in halves, since e^x overflows before the quotient does.
template <class T, IfFloating<T> = true>
[[derivative_of(std::expint, std::expintf, std::expintl)]] auto expint_derivative(T x) {
  const T root = std::exp(x / 2);
  return with_pullback(std::expint(x), [x, root](T v) { return v * (root / x * root); });
}

#endif

}  // namespace ebb::derivatives
