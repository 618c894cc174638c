// Derivatives of the orthogonal polynomials and the functions built on them.
#pragma once

#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {
namespace detail {

/// The m-th derivative of the Legendre polynomial P(l), by the recurrence in l. The usual closed forms divide by
/// 1 - x², and so fail at the ends of the interval. It starts from (2m - 1)!!, which soon overflows a narrower type.
inline long double legendre_differentiated(unsigned l, unsigned m, long double x) {
  if (m > l) return 0;
  long double previous = 0;
  long double current = 1;
  for (unsigned k = 1; k <= m; ++k) current *= 2 * k - 1;
  for (unsigned k = m; k < l; ++k) {
    const long double next = ((2 * k + 1) * x * current - (k + m) * previous) / (k - m + 1);
    previous = current;
    current = next;
  }
  return current;
}

/// The derivative of P(l, m) = (1 - x²)^(m/2) times the m-th derivative of P(l), by the product rule.
inline long double assoc_legendre_slope(unsigned l, unsigned m, long double x) {
  if (m > l) return 0;
  const long double next = legendre_differentiated(l, m + 1, x);
  if (m == 0) return next;
  const long double gap = (1 - x) * (1 + x);
  return std::pow(gap, m / 2.0L - 1) * (gap * next - m * x * legendre_differentiated(l, m, x));
}

/// √((l - m)(l + m + 1)), the factor of the ladder operators between the harmonics of orders m and m + 1.
template <class T>
T ladder_factor(unsigned l, unsigned m) {
  return std::sqrt(static_cast<T>(l - m) * static_cast<T>(l + m + 1));
}

}  // namespace detail

#ifdef __cpp_lib_math_special_functions

namespace detail {

/// The derivative of the spherical harmonic Y(l, m) in θ, from its neighbours in m, where Y(l, -1) = -Y(l, 1).
template <class T>
T sph_legendre_slope(unsigned l, unsigned m, T theta) {
  if (m > l) return 0;
  const T raised = m == l ? T(0) : ladder_factor<T>(l, m) * std::sph_legendre(l, m + 1, theta);
  const T lowered = m == 0 ? -raised : ladder_factor<T>(l, m - 1) * std::sph_legendre(l, m - 1, theta);
  // The standard defines the function through cos θ, so outside [0, π] it is mirrored.
  return (std::sin(theta) < 0 ? lowered - raised : raised - lowered) / 2;
}

}  // namespace detail

template <class T, IfFloating<T> = true>
[[derivative_of(std::legendre, std::legendref, std::legendrel)]] auto legendre_derivative(unsigned l, T x) {
  const auto slope = static_cast<T>(detail::legendre_differentiated(l, 1, x));
  return with_pullback(std::legendre(l, x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::assoc_legendre, std::assoc_legendref, std::assoc_legendrel)]] auto assoc_legendre_derivative(
    unsigned l, unsigned m, T x) {
  const auto slope = static_cast<T>(detail::assoc_legendre_slope(l, m, x));
  return with_pullback(std::assoc_legendre(l, m, x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::sph_legendre, std::sph_legendref, std::sph_legendrel)]] auto sph_legendre_derivative(unsigned l,
                                                                                                          unsigned m,
                                                                                                          T theta) {
  const T slope = detail::sph_legendre_slope(l, m, theta);
  return with_pullback(std::sph_legendre(l, m, theta), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::hermite, std::hermitef, std::hermitel)]] auto hermite_derivative(unsigned n, T x) {
  const T slope = n == 0 ? T(0) : 2 * static_cast<T>(n) * std::hermite(n - 1, x);
  return with_pullback(std::hermite(n, x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::laguerre, std::laguerref, std::laguerrel)]] auto laguerre_derivative(unsigned n, T x) {
  const T slope = n == 0 ? T(0) : -std::assoc_laguerre(n - 1, 1, x);
  return with_pullback(std::laguerre(n, x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::assoc_laguerre, std::assoc_laguerref, std::assoc_laguerrel)]] auto assoc_laguerre_derivative(
    unsigned n, unsigned m, T x) {
  const T slope = n == 0 ? T(0) : -std::assoc_laguerre(n - 1, m + 1, x);
  return with_pullback(std::assoc_laguerre(n, m, x), [slope](T v) { return v * slope; });
}

#endif

}  // namespace ebb::derivatives
