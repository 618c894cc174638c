// Derivatives of powers, roots and lengths.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {
namespace detail {

/// A coordinate over the length. At the origin it is a constant zero, so that a length, like abs, has only zeros for
/// derivatives there.
template <class T>
T direction_cosine(T coordinate, T length) {
  const T ratio = coordinate / (length == 0 ? T(1) : length);
  return length == 0 ? T(0) : ratio;
}

}  // namespace detail

template <class T, IfFloating<T> = true>
[[derivative_of(std::sqrt, ::sqrtf, ::sqrtl)]] auto sqrt_derivative(T x) {
  const T y = std::sqrt(x);
  return with_pullback(y, [y](T v) { return v / (2 * y); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::cbrt, ::cbrtf, ::cbrtl)]] auto cbrt_derivative(T x) {
  const T y = std::cbrt(x);
  return with_pullback(y, [y](T v) { return v / (3 * y * y); });
}

// d/dx = y x^(y - 1) and d/dy = x^y log x. The first is not taken from the value as y x^y / x, which fails at zero and
// when the value underflows; with a constant exponent of 2 or 3, the compiler folds its call away.
template <class T, IfFloating<T> = true>
[[derivative_of(std::pow, ::powf, ::powl)]] auto pow_derivative(T x, T y) {
  const T value = std::pow(x, y);
  // Each flag keeps a zero factor from meeting an infinite one: x^0 is constant in x, and 0^y is constant in y.
  const bool flat_in_x = y == 0 && !(std::fabs(x) >= detail::smallest_normal<T>);
  const bool flat_in_y = x == 0 || value == 0;
  return with_pullback(value, [x, y, value, flat_in_x, flat_in_y](T v) {
    return std::tuple<T, T>{v * (y * std::pow(x, flat_in_x ? y : y - 1)), v * (value * std::log(flat_in_y ? T(1) : x))};
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::hypot, ::hypotf, ::hypotl)]] auto hypot_derivative(T x, T y) {
  const T value = std::hypot(x, y);
  return with_pullback(value, [x, y, value](T v) {
    return std::tuple<T, T>{v * detail::direction_cosine(x, value), v * detail::direction_cosine(y, value)};
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::hypot)]] auto hypot3_derivative(T x, T y, T z) {
  const T value = std::hypot(x, y, z);
  return with_pullback(value, [x, y, z, value](T v) {
    return std::tuple<T, T, T>{v * detail::direction_cosine(x, value), v * detail::direction_cosine(y, value),
                               v * detail::direction_cosine(z, value)};
  });
}

}  // namespace ebb::derivatives
