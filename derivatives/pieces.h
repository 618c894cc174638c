// Derivatives of the functions that take a number apart or put one together.
#pragma once

#include <ebb/rule.h>

#include <cmath>

namespace ebb::derivatives {
namespace detail {

/// The whole number n in x = n y + rest. Rounding x / y could land on its neighbour, as it does for fmod(1, 0.1).
template <class T>
T whole_quotient(T x, T y, T rest) {
  return std::round((x - rest) / y);
}

/// 2^n as two factors, which stay finite over about twice the range of n that their product does.
template <class T>
T lower_half_power(long n) {
  return std::scalbln(T(1), n / 2);
}

template <class T>
T upper_half_power(long n) {
  return std::scalbln(T(1), n - n / 2);
}

}  // namespace detail

template <class T, IfFloating<T> = true>
[[derivative_of(std::fmod, ::fmodf, ::fmodl)]] auto fmod_derivative(T x, T y) {
  const T rest = std::fmod(x, y);
  return with_pullback(rest,
                       [x, y, rest](T v) { return std::tuple<T, T>{v, -v * detail::whole_quotient(x, y, rest)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::remainder, ::remainderf, ::remainderl)]] auto remainder_derivative(T x, T y) {
  const T rest = std::remainder(x, y);
  return with_pullback(rest,
                       [x, y, rest](T v) { return std::tuple<T, T>{v, -v * detail::whole_quotient(x, y, rest)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::remquo, ::remquof, ::remquol)]] auto remquo_derivative(T x, T y, int* quotient) {
  const T rest = std::remquo(x, y, quotient);
  return with_pullback(rest,
                       [x, y, rest](T v) { return std::tuple<T, T>{v, -v * detail::whole_quotient(x, y, rest)}; });
}

// The whole part is stored by lowered code, which ends the derivative of what it overwrites.
template <class T, IfFloating<T> = true>
[[ebb::stands_for("modf", "modff", "modfl")]] T split_at_point(T x, T* whole) {
  *whole = std::trunc(x);
  if (std::isinf(x)) return 1 / x;
  return std::signbit(x) ? -(*whole - x) : x - *whole;  // A zero has the sign of x too.
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::frexp, ::frexpf, ::frexpl)]] auto frexp_derivative(T x, int* exponent) {
  const T mantissa = std::frexp(x, exponent);
  const long n = -*exponent;
  return with_pullback(mantissa,
                       [n](T v) { return v * detail::lower_half_power<T>(n) * detail::upper_half_power<T>(n); });
}

// In a binary format, ldexp and scalbn are one function.
template <class T, IfFloating<T> = true>
[[derivative_of(std::ldexp, ::ldexpf, ::ldexpl, std::scalbn, ::scalbnf, ::scalbnl)]] auto ldexp_derivative(T x, int n) {
  return with_pullback(std::ldexp(x, n),
                       [n](T v) { return v * detail::lower_half_power<T>(n) * detail::upper_half_power<T>(n); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::scalbln, ::scalblnf, ::scalblnl)]] auto scalbln_derivative(T x, long n) {
  return with_pullback(std::scalbln(x, n),
                       [n](T v) { return v * detail::lower_half_power<T>(n) * detail::upper_half_power<T>(n); });
}

// A step of one unit in the last place is a rounding error, so these differentiate as x itself.
template <class T, IfFloating<T> = true>
[[derivative_of(std::nextafter, ::nextafterf, ::nextafterl)]] auto nextafter_derivative(T x, T toward) {
  return with_pullback(std::nextafter(x, toward), [](T v) { return std::tuple<T, T>{v, T(0)}; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::nexttoward, ::nexttowardf, ::nexttowardl)]] auto nexttoward_derivative(T x, long double toward) {
  return with_pullback(std::nexttoward(x, toward), [](T v) { return std::tuple<T, long double>{v, 0.0L}; });
}

}  // namespace ebb::derivatives
