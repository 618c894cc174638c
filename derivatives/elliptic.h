// Derivatives of the elliptic integrals of the first and second kinds.
//
// With Δ = √(1 - k² sin² θ), dF/dk = k ∫ sin² θ / Δ³ dθ and dE/dk = -k ∫ sin² θ / Δ dθ. Both are taken in Carlson's
// form, because the textbook differences of F and E lose every digit as k nears zero. The third kind has no rule: its
// closed forms are 0 / 0 at ν = 0 and at ν = k², so the standard library's own iteration is differentiated instead.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/rule.h>

#include <cmath>

#ifdef __cpp_lib_math_special_functions

namespace ebb::derivatives {
namespace detail {

/// Carlson's symmetric integral R_D, by duplication until a series of degree five about the mean is exact.
template <class T>
T carlson_rd(T x, T y, T z) {
  if (x + y == 0 || z == 0) return 1 / (z * (x + y));  // The integral diverges, and duplication would never end.
  T sum = 0;
  T scale = 1;
  while (std::fabs(x - z) + std::fabs(y - z) > T(5e-4) * z) {
    // The root of a product would have no derivative by y or z where x is zero, as in a complete integral.
    const T lambda = std::sqrt(x) * (std::sqrt(y) + std::sqrt(z)) + std::sqrt(y * z);
    sum += scale / (std::sqrt(z) * (z + lambda));
    scale /= 4;
    x = (x + lambda) / 4;
    y = (y + lambda) / 4;
    z = (z + lambda) / 4;
  }
  const T mean = (x + y + 3 * z) / 5;
  const T p = (1 - x / mean) * (1 - y / mean);
  const T q = 1 - z / mean;
  const T e2 = p - 6 * q * q;
  const T e3 = (3 * p - 8 * q * q) * q;
  const T e4 = 3 * (p - q * q) * q * q;
  const T e5 = p * q * q * q;
  const T series = 1 - 3 * e2 / 14 + e3 / 6 + 9 * e2 * e2 / 88 - 3 * e4 / 22 - 9 * e2 * e3 / 52 + 3 * e5 / 26;
  return 3 * sum + scale * series / (mean * std::sqrt(mean));
}

enum class EllipticKind : unsigned char { first, second };

template <class T>
T delta_squared(T k, T sine) {
  return (1 - k * sine) * (1 + k * sine);
}

/// The derivative in k of an integral up to an angle in [-π/2, π/2], given by its sine and cosine.
template <class T>
T modulus_slope(EllipticKind kind, T k, T sine, T cosine) {
  const T factor = k * sine * sine * sine / 3;
  if (kind == EllipticKind::first) return factor * carlson_rd(cosine * cosine, T(1), delta_squared(k, sine));
  return -factor * carlson_rd(cosine * cosine, delta_squared(k, sine), T(1));
}

/// The same up to any angle: each half turn adds two complete integrals.
template <class T>
T modulus_slope(EllipticKind kind, T k, T phi) {
  const T half_turns = std::round(phi / pi<T>);
  const T rest = phi - half_turns * pi<T>;
  const T slope = modulus_slope(kind, k, std::sin(rest), std::cos(rest));
  return half_turns == 0 ? slope : slope + 2 * half_turns * modulus_slope(kind, k, T(1), T(0));
}

}  // namespace detail

template <class T, IfFloating<T> = true>
[[derivative_of(std::comp_ellint_1, std::comp_ellint_1f, std::comp_ellint_1l)]] auto comp_ellint_1_derivative(T k) {
  const T slope = detail::modulus_slope(detail::EllipticKind::first, k, T(1), T(0));
  return with_pullback(std::comp_ellint_1(k), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::ellint_1, std::ellint_1f, std::ellint_1l)]] auto ellint_1_derivative(T k, T phi) {
  const T by_k = detail::modulus_slope(detail::EllipticKind::first, k, phi);
  const T delta = std::sqrt(detail::delta_squared(k, std::sin(phi)));
  return with_pullback(std::ellint_1(k, phi), [by_k, delta](T v) { return std::tuple<T, T>{v * by_k, v / delta}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::comp_ellint_2, std::comp_ellint_2f, std::comp_ellint_2l)]] auto comp_ellint_2_derivative(T k) {
  const T slope = detail::modulus_slope(detail::EllipticKind::second, k, T(1), T(0));
  return with_pullback(std::comp_ellint_2(k), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::ellint_2, std::ellint_2f, std::ellint_2l)]] auto ellint_2_derivative(T k, T phi) {
  const T by_k = detail::modulus_slope(detail::EllipticKind::second, k, phi);
  const T delta = std::sqrt(detail::delta_squared(k, std::sin(phi)));
  return with_pullback(std::ellint_2(k, phi), [by_k, delta](T v) { return std::tuple<T, T>{v * by_k, v * delta}; });
}

}  // namespace ebb::derivatives

#endif
