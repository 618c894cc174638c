// Derivatives of exponentials and logarithms.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::exp, ::expf, ::expl)]] auto exp_derivative(T x) {
  const T y = std::exp(x);
  return with_pullback(y, [y](T v) { return v * y; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::exp2, ::exp2f, ::exp2l)]] auto exp2_derivative(T x) {
  const T y = std::exp2(x);
  return with_pullback(y, [y](T v) { return v * (y * detail::ln_2<T>); });
}

// The value plus one would be cheaper, but has no digits left once x is very negative.
template <class T, IfFloating<T> = true>
[[derivative_of(std::expm1, ::expm1f, ::expm1l)]] auto expm1_derivative(T x) {
  return with_pullback(std::expm1(x), [x](T v) { return v * std::exp(x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::log, ::logf, ::logl)]] auto log_derivative(T x) {
  return with_pullback(std::log(x), [x](T v) { return v / x; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::log2, ::log2f, ::log2l)]] auto log2_derivative(T x) {
  return with_pullback(std::log2(x), [x](T v) { return v * (1 / detail::ln_2<T>) / x; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::log10, ::log10f, ::log10l)]] auto log10_derivative(T x) {
  return with_pullback(std::log10(x), [x](T v) { return v * (1 / detail::ln_10<T>) / x; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::log1p, ::log1pf, ::log1pl)]] auto log1p_derivative(T x) {
  return with_pullback(std::log1p(x), [x](T v) { return v / (1 + x); });
}

}  // namespace ebb::derivatives
