// Derivatives of the circular functions and their inverses.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(std::sin, ::sinf, ::sinl)]] auto sin_derivative(T x) {
  return with_pullback(std::sin(x), [x](T v) { return v * std::cos(x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::cos, ::cosf, ::cosl)]] auto cos_derivative(T x) {
  return with_pullback(std::cos(x), [x](T v) { return v * -std::sin(x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::tan, ::tanf, ::tanl)]] auto tan_derivative(T x) {
  const T y = std::tan(x);
  return with_pullback(y, [y](T v) { return v * (1 + y * y); });
}

// 1 - x² is factored, which keeps its digits near ±1.
template <class T, IfFloating<T> = true>
[[derivative_of(std::asin, ::asinf, ::asinl)]] auto asin_derivative(T x) {
  return with_pullback(std::asin(x), [x](T v) { return v / std::sqrt((1 - x) * (1 + x)); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::acos, ::acosf, ::acosl)]] auto acos_derivative(T x) {
  return with_pullback(std::acos(x), [x](T v) { return -v / std::sqrt((1 - x) * (1 + x)); });
}

// v / (1 + x²), as v / x / x where the square could overflow.
template <class T, IfFloating<T> = true>
[[derivative_of(std::atan, ::atanf, ::atanl)]] auto atan_derivative(T x) {
  const bool huge = std::fabs(x) > detail::dwarfs_one<T>;
  return with_pullback(std::atan(x), [x, huge](T v) { return v / (huge ? x : 1 + x * x) / (huge ? x : T(1)); });
}

// (x, -y) / r², dividing by r twice so that nothing is squared. Zero at the origin and at infinity.
template <class T, IfFloating<T> = true>
[[derivative_of(std::atan2, ::atan2f, ::atan2l)]] auto atan2_derivative(T y, T x) {
  const T length = std::hypot(x, y);
  const bool flat = length == 0 || length > detail::largest_finite<T>;
  const T radius = flat ? T(1) : length;
  const T cosine = flat ? T(0) : x / radius;
  const T sine = flat ? T(0) : y / radius;
  return with_pullback(std::atan2(y, x), [radius, cosine, sine](T v) {
    return std::tuple<T, T>{v * cosine / radius, -v * sine / radius};
  });
}

}  // namespace ebb::derivatives
