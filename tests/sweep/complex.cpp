// The functions of <complex>, on the axes, on their cuts and at zero.
#include <complex>

using Z = std::complex<double>;

inline double parts(const Z& z) { return z.real() + 3 * z.imag(); }

// clang-format off
#define EACH_FUNCTION(X) \
  X(complex_exp, parts(std::exp(Z(a, b)))) \
  X(complex_log, parts(std::log(Z(a, b)))) \
  X(complex_log10, parts(std::log10(Z(a, b)))) \
  X(complex_sqrt, parts(std::sqrt(Z(a, b)))) \
  X(complex_sin, parts(std::sin(Z(a, b)))) \
  X(complex_cos, parts(std::cos(Z(a, b)))) \
  X(complex_tan, parts(std::tan(Z(a, b)))) \
  X(complex_sinh, parts(std::sinh(Z(a, b)))) \
  X(complex_cosh, parts(std::cosh(Z(a, b)))) \
  X(complex_tanh, parts(std::tanh(Z(a, b)))) \
  X(complex_asin, parts(std::asin(Z(a, b)))) \
  X(complex_acos, parts(std::acos(Z(a, b)))) \
  X(complex_atan, parts(std::atan(Z(a, b)))) \
  X(complex_asinh, parts(std::asinh(Z(a, b)))) \
  X(complex_acosh, parts(std::acosh(Z(a, b)))) \
  X(complex_atanh, parts(std::atanh(Z(a, b)))) \
  X(complex_arg, parts(std::arg(Z(a, b)))) \
  X(complex_abs, parts(std::abs(Z(a, b)))) \
  X(complex_norm, parts(std::norm(Z(a, b)))) \
  X(complex_proj, parts(std::proj(Z(a, b)))) \
  X(complex_conj, parts(std::conj(Z(a, b)))) \
  X(complex_reciprocal, parts(1.0 / Z(a, b))) \
  X(complex_square, parts(Z(a, b) * Z(a, b))) \
  X(complex_identity, parts(std::pow(Z(a, b), 1.0))) \
  X(complex_square, parts(std::pow(Z(a, b), 2))) \
  X(complex_cube, parts(std::pow(Z(a, b), Z(3)))) \
  X(complex_pow, parts(std::pow(Z(a, b), Z(c, d)))) \
  X(complex_real_power, parts(std::pow(Z(a, b), c))) \
  X(complex_power_of_real, parts(std::pow(a, Z(b, c)))) \
  X(complex_polar, parts(std::polar(a, b)))
// clang-format on

#include "sweep.h"
