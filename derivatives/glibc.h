// Derivatives of the functions that the GNU C library adds to <cmath>.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/derivatives/detail/digamma.h>
#include <ebb/rule.h>

#include <cmath>

#if defined(__GLIBC__) && defined(_GNU_SOURCE)

namespace ebb::derivatives {
namespace detail {

// C names a function once for each type, where a template needs overloads.
inline float exp10(float x) { return ::exp10f(x); }
inline double exp10(double x) { return ::exp10(x); }
inline long double exp10(long double x) { return ::exp10l(x); }

inline float jn(int n, float x) { return ::jnf(n, x); }
inline double jn(int n, double x) { return ::jn(n, x); }
inline long double jn(int n, long double x) { return ::jnl(n, x); }

inline float yn(int n, float x) { return ::ynf(n, x); }
inline double yn(int n, double x) { return ::yn(n, x); }
inline long double yn(int n, long double x) { return ::ynl(n, x); }

inline float lgamma_r(float x, int* sign) { return ::lgammaf_r(x, sign); }
inline double lgamma_r(double x, int* sign) { return ::lgamma_r(x, sign); }
inline long double lgamma_r(long double x, int* sign) { return ::lgammal_r(x, sign); }

}  // namespace detail

template <class T, IfFloating<T> = true>
[[derivative_of(::exp10, ::exp10f, ::exp10l)]] auto exp10_derivative(T x) {
  const T y = detail::exp10(x);
  return with_pullback(y, [y](T v) { return v * y * detail::ln_10<T>; });
}

template <class T, IfFloating<T> = true>
[[ebb::stands_for("sincos", "sincosf", "sincosl")]] void sine_and_cosine(T x, T* sine, T* cosine) {
  *sine = std::sin(x);
  *cosine = std::cos(x);
}

template <class T, IfFloating<T> = true>
[[derivative_of(::lgamma_r, ::lgammaf_r, ::lgammal_r)]] auto lgamma_r_derivative(T x, int* sign) {
  const T slope = detail::digamma(x);
  return with_pullback(detail::lgamma_r(x, sign), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::jn, ::jnf, ::jnl)]] auto jn_derivative(int n, T x) {
  return with_pullback(detail::jn(n, x),
                       [n, x](T v) { return v * ((detail::jn(n - 1, x) - detail::jn(n + 1, x)) / 2); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::j0, ::j0f, ::j0l)]] auto j0_derivative(T x) {
  return with_pullback(detail::jn(0, x), [x](T v) { return -v * detail::jn(1, x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::j1, ::j1f, ::j1l)]] auto j1_derivative(T x) {
  return with_pullback(detail::jn(1, x), [x](T v) { return v * ((detail::jn(0, x) - detail::jn(2, x)) / 2); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::yn, ::ynf, ::ynl)]] auto yn_derivative(int n, T x) {
  return with_pullback(detail::yn(n, x),
                       [n, x](T v) { return v * ((detail::yn(n - 1, x) - detail::yn(n + 1, x)) / 2); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::y0, ::y0f, ::y0l)]] auto y0_derivative(T x) {
  return with_pullback(detail::yn(0, x), [x](T v) { return -v * detail::yn(1, x); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(::y1, ::y1f, ::y1l)]] auto y1_derivative(T x) {
  return with_pullback(detail::yn(1, x), [x](T v) { return v * ((detail::yn(0, x) - detail::yn(2, x)) / 2); });
}

}  // namespace ebb::derivatives

#endif
