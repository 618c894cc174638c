// Derivatives of the functions that choose an operand. The one chosen going forward takes the whole derivative.
#pragma once

#include <ebb/minimum.h>
#include <ebb/rule.h>

#include <algorithm>
#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::min)]] auto min_derivative(const T& a, const T& b) {
  const bool first = !(b < a);
  const bool second = !first;
  return with_pullback(first ? a : b,
                       [first, second](T v) { return std::tuple<T, T>{first ? v : T(0), second ? v : T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::max)]] auto max_derivative(const T& a, const T& b) {
  const bool first = !(a < b);
  const bool second = !first;
  return with_pullback(first ? a : b,
                       [first, second](T v) { return std::tuple<T, T>{first ? v : T(0), second ? v : T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::minimum, std::fmin, ::fminf, ::fminl)]] auto minimum_derivative(T a, T b) {
  const bool first = ebb::detail::minimum_is_first(a, b);
  const bool second = !first;
  return with_pullback(first ? a : b,
                       [first, second](T v) { return std::tuple<T, T>{first ? v : T(0), second ? v : T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::maximum, std::fmax, ::fmaxf, ::fmaxl)]] auto maximum_derivative(T a, T b) {
  const bool first = ebb::detail::maximum_is_first(a, b);
  const bool second = !first;
  return with_pullback(first ? a : b,
                       [first, second](T v) { return std::tuple<T, T>{first ? v : T(0), second ? v : T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::clamp)]] auto clamp_derivative(const T& x, const T& low, const T& high) {
  const bool below = x < low;
  const bool above = !below && high < x;
  const bool inside = !below && !above;
  const T bound = below ? low : high;
  return with_pullback(inside ? x : bound, [inside, below, above](T v) {
    return std::tuple<T, T, T>{inside ? v : T(0), below ? v : T(0), above ? v : T(0)};
  });
}

}  // namespace ebb::derivatives
