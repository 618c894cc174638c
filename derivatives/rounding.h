// Derivatives of the functions that round a number to a step. Between steps they are zero.
#pragma once

#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::floor, ::floorf, ::floorl)]] auto floor_derivative(T x) {
  return with_pullback(std::floor(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::ceil, ::ceilf, ::ceill)]] auto ceil_derivative(T x) {
  return with_pullback(std::ceil(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::trunc, ::truncf, ::truncl)]] auto trunc_derivative(T x) {
  return with_pullback(std::trunc(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::round, ::roundf, ::roundl)]] auto round_derivative(T x) {
  return with_pullback(std::round(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::nearbyint, ::nearbyintf, ::nearbyintl)]] auto nearbyint_derivative(T x) {
  return with_pullback(std::nearbyint(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::rint, ::rintf, ::rintl)]] auto rint_derivative(T x) {
  return with_pullback(std::rint(x), [](T) { return T(0); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::logb, ::logbf, ::logbl)]] auto logb_derivative(T x) {
  return with_pullback(std::logb(x), [](T) { return T(0); });
}

}  // namespace ebb::derivatives
