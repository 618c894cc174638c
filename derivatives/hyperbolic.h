// Derivatives of the hyperbolic functions and their inverses.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::sinh, ::sinhf, ::sinhl)]] auto sinh_derivative(T x) {
  return with_pullback(std::sinh(x), [x](T v) { return v * std::cosh(x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::cosh, ::coshf, ::coshl)]] auto cosh_derivative(T x) {
  return with_pullback(std::cosh(x), [x](T v) { return v * std::sinh(x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::tanh, ::tanhf, ::tanhl)]] auto tanh_derivative(T x) {
  const T y = std::tanh(x);
  return with_pullback(y, [y](T v) { return v * (1 - y * y); });
}

// v / √(1 + x²), as v / |x| where the square could overflow.
template <class T, IfFloating<T> = true>
[[derivative_of(std::asinh, ::asinhf, ::asinhl)]] auto asinh_derivative(T x) {
  const bool huge = std::fabs(x) > detail::dwarfs_one<T>;
  return with_pullback(std::asinh(x), [x, huge](T v) { return v / (huge ? std::fabs(x) : std::sqrt(1 + x * x)); });
}

// √(x² - 1) as two roots, which neither overflow nor lose digits near 1.
template <class T, IfFloating<T> = true>
[[derivative_of(std::acosh, ::acoshf, ::acoshl)]] auto acosh_derivative(T x) {
  return with_pullback(std::acosh(x), [x](T v) { return v / (std::sqrt(x - 1) * std::sqrt(x + 1)); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::atanh, ::atanhf, ::atanhl)]] auto atanh_derivative(T x) {
  return with_pullback(std::atanh(x), [x](T v) { return v / ((1 - x) * (1 + x)); });
}

}  // namespace ebb::derivatives
