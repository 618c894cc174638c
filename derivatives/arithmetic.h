// Derivatives of magnitudes, signs and fused arithmetic.
#pragma once

#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {

// Zero at zero.
template <class T, IfFloating<T> = true>
[[derivative_of(std::abs, std::fabs, ::fabsf, ::fabsl)]] auto abs_derivative(T x) {
  const bool positive = x > 0;
  const bool negative = x < 0;
  return with_pullback(std::fabs(x),
                       [positive, negative](T v) { return (positive ? v : T(0)) - (negative ? v : T(0)); });
}

// ±|x|, and so also zero at zero. Where the sign is zero too, it is as a rule that of an odd function such as
// copysign(f(|t|), t), and takes one side with the other kinks on t.
template <class T, IfFloating<T> = true>
[[derivative_of(std::copysign, ::copysignf, ::copysignl)]] auto copysign_derivative(T x, T sign) {
  const T value = std::copysign(x, sign);
  const bool is_origin = x == 0 && sign == 0;
  const bool kept = (x != 0 && value == x) || (is_origin && sign >= 0);
  const bool flipped = (x != 0 && value == -x) || (is_origin && !kept);
  return with_pullback(
      value, [kept, flipped](T v) { return std::tuple<T, T>{(kept ? v : T(0)) - (flipped ? v : T(0)), T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::fdim, ::fdimf, ::fdiml)]] auto fdim_derivative(T x, T y) {
  const bool above = x > y;
  return with_pullback(std::fdim(x, y),
                       [above](T v) { return std::tuple<T, T>{above ? v : T(0), -(above ? v : T(0))}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::fma, ::fmaf, ::fmal)]] auto fma_derivative(T x, T y, T z) {
  return with_pullback(std::fma(x, y, z), [x, y](T v) { return std::tuple<T, T, T>{v * y, v * x, v}; });
}

#ifdef __cpp_lib_interpolate
template <class T, IfFloating<T> = true>
[[derivative_of(std::lerp)]] auto lerp_derivative(T a, T b, T t) {
  return with_pullback(std::lerp(a, b, t),
                       [a, b, t](T v) { return std::tuple<T, T, T>{v * (1 - t), v * t, v * (b - a)}; });
}
#endif

}  // namespace ebb::derivatives
