// C's complex division and functions, on which std::complex is built, in real arithmetic. Ebb differentiates these
// bodies in their place. Each is named as in <complex.h>, less the prefix "c". A sign is applied by a branch and never
// by abs(), whose derivative at zero is not that of either side.
#pragma once

#include <ebb/detail/ieee.h>

#include <cmath>
#include <limits>

EBB_BEGIN_IEEE
namespace ebb::detail {

template <class T>
struct ComplexMath {
  struct [[gnu::may_alias]] Z {
    T re;
    T im;
  };

  static Z multiply(Z a, Z b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

  // Smith's method, which squares nothing.
  static Z divide(Z a, Z b) {
    if (b.re == 0 && b.im == 0) return {a.re / b.re, a.im / b.re};
    if (std::fabs(b.re) >= std::fabs(b.im)) {
      const T ratio = b.im / b.re;
      const T scale = b.re + b.im * ratio;
      return {(a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale};
    }
    const T ratio = b.re / b.im;
    const T scale = b.re * ratio + b.im;
    return {(a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale};
  }

  static T real(Z z) { return z.re; }
  static T imag(Z z) { return z.im; }
  static T abs(Z z) { return std::hypot(z.re, z.im); }
  static T arg(Z z) { return std::atan2(z.im, z.re); }
  static Z conj(Z z) { return {z.re, -z.im}; }
  static Z proj(Z z) {
    return std::isinf(z.re) || std::isinf(z.im) ? Z{std::numeric_limits<T>::infinity(), signed_as(0, z.im)} : z;
  }

  static Z exp(Z z) {
    const T size = std::exp(z.re);
    return {size * std::cos(z.im), size * std::sin(z.im)};
  }
  static Z log(Z z) { return {std::log(abs(z)), arg(z)}; }
  static Z pow(Z z, Z w) { return exp(multiply(w, log(z))); }
  static Z real_power(const Z& z, const T& power) {
    const T size = std::pow(abs(z), power);
    return {size * std::cos(power * arg(z)), size * std::sin(power * arg(z))};
  }
  static Z sqrt(Z z) {
    if (z.re == 0 && z.im == 0) return {std::sqrt(z.re), z.im};
    const T larger = std::sqrt((abs(z) + signed_as(z.re, z.re)) / 2);
    const T smaller = z.im / (2 * larger);
    return std::signbit(z.re) ? Z{signed_as(smaller, z.im), signed_as(larger, z.im)} : Z{larger, smaller};
  }

  static Z sinh(Z z) { return {std::sinh(z.re) * std::cos(z.im), std::cosh(z.re) * std::sin(z.im)}; }
  static Z cosh(Z z) { return {std::cosh(z.re) * std::cos(z.im), std::sinh(z.re) * std::sin(z.im)}; }
  static Z tanh(Z z) {
    const T hyperbolic = std::tanh(z.re);
    const T circular = std::tan(z.im);
    return divide({hyperbolic, circular}, {1, hyperbolic * circular});
  }
  static Z sin(Z z) { return over_i(sinh(times_i(z))); }
  static Z cos(Z z) { return cosh(times_i(z)); }
  static Z tan(Z z) { return over_i(tanh(times_i(z))); }

  // Kahan's formulas, which keep to the right side of each branch cut.
  static Z asin(Z z) {
    const Z a = sqrt({1 - z.re, -z.im});
    const Z b = sqrt({1 + z.re, z.im});
    return {std::atan2(z.re, multiply(a, b).re), std::asinh(multiply(conj(a), b).im)};
  }
  static Z acos(Z z) {
    const Z a = sqrt({1 - z.re, -z.im});
    const Z b = sqrt({1 + z.re, z.im});
    return {2 * std::atan2(a.re, b.re), std::asinh(multiply(conj(b), a).im)};
  }
  static Z acosh(Z z) {
    const Z a = sqrt({z.re - 1, z.im});
    const Z b = sqrt({z.re + 1, z.im});
    return {std::asinh(multiply(conj(a), b).re), 2 * std::atan2(a.im, b.re)};
  }
  static Z atanh(Z z) {
    const T square = z.im * z.im;
    return {std::log1p(4 * z.re / ((1 - z.re) * (1 - z.re) + square)) / 4,
            std::atan2(2 * z.im, (1 - z.re) * (1 + z.re) - square) / 2};
  }
  static Z asinh(Z z) { return over_i(asin(times_i(z))); }
  static Z atan(Z z) { return over_i(atanh(times_i(z))); }

 private:
  static T signed_as(T value, T sign) { return std::signbit(sign) ? -value : value; }
  static Z times_i(Z z) { return {-z.im, z.re}; }
  static Z over_i(Z z) { return {z.im, -z.re}; }
};

}  // namespace ebb::detail
EBB_END_IEEE
