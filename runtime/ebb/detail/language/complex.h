// C's complex division and functions, on which std::complex is built, in real arithmetic. Ebb differentiates these
// bodies in their place. Each is named as in <complex.h>, less the prefix "c". A sign is applied by a branch and never
// by abs(), whose derivative at zero is not that of either side.
#pragma once

#include <ebb/derivatives/detail/vanishing.h>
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
    if (is_zero(b)) return {a.re / b.re, a.im / b.re};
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
  static Z log(Z z) {
    const Z logarithm{std::log(abs(z)), arg(z)};
    return is_zero(z) ? add(logarithm, vanishing(T(0.5), z)) : logarithm;
  }
  static Z pow(Z z, Z w) { return is_zero(z) && w.re > 0 ? power_of_zero(z, w) : exp(multiply(w, log(z))); }
  static Z real_power(const Z& z, const T& power) {
    if (is_zero(z)) return pow(z, {power, 0});
    const T size = std::pow(abs(z), power);
    return {size * std::cos(power * arg(z)), size * std::sin(power * arg(z))};
  }
  static Z sqrt(Z z) {
    if (is_zero(z)) return {vanishing(T(0.5), z).re, signed_as(vanishing(T(0.5), z).im, z.im)};
    const T larger = std::sqrt((abs(z) + signed_as(z.re, z.re)) / 2);
    const T smaller = z.im / (2 * larger);
    return std::signbit(z.re) ? Z{signed_as(smaller, z.im), signed_as(larger, z.im)} : Z{larger, smaller};
  }

  static Z sinh(Z z) { return {std::sinh(z.re) * std::cos(z.im), std::cosh(z.re) * std::sin(z.im)}; }
  static Z cosh(Z z) { return {std::cosh(z.re) * std::cos(z.im), std::sinh(z.re) * std::sin(z.im)}; }
  // (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), with both over cosh² x. Neither tan y nor cosh x appears, as
  // each is huge where the function is not.
  static Z tanh(Z z) {
    const T hyperbolic = std::tanh(z.re);
    const T decay = std::exp(-2 * signed_as(z.re, z.re));
    const T cosine = std::cos(z.im);
    const T weight = 4 * decay / ((1 + decay) * (1 + decay)) * cosine;
    const T divisor = hyperbolic * hyperbolic + weight * cosine;
    return {hyperbolic / divisor, weight * std::sin(z.im) / divisor};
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
  static bool is_zero(Z z) { return z.re == 0 && z.im == 0; }
  static Z add(Z a, Z b) { return {a.re + b.re, a.im + b.im}; }
  static Z vanishing(T order, Z z) {
    const T zero = derivatives::detail::vanishing(order, z.re, z.im);
    return {zero, derivatives::detail::vanishing(order, z.im, z.re)};
  }

  // A whole power is a polynomial in z, though its slope in w, zⁿ log z, is not. Any other has only the derivatives
  // that are zero.
  static Z power_of_zero(Z z, Z w) {
    const Z zero = vanishing(w.re, z);
    const T whole = std::round(w.re);
    if (!is_whole(w.re, w.im) || whole > 16) return zero;
    Z power = z;
    for (int n = 1; n < static_cast<int>(whole); ++n) power = multiply(power, z);
    return add(power, multiply({w.re - whole, w.im}, zero));
  }

  static bool is_whole([[no_derivative]] T re, [[no_derivative]] T im) { return im == 0 && re == std::round(re); }
  static T signed_as(T value, T sign) { return std::signbit(sign) ? -value : value; }
  static Z times_i(Z z) { return {-z.im, z.re}; }
  static Z over_i(Z z) { return {z.im, -z.re}; }
};

}  // namespace ebb::detail
EBB_END_IEEE
