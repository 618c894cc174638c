// The logarithmic derivative of the gamma function, which <cmath> lacks.
#pragma once

#include <ebb/derivatives/detail/constants.h>

#include <cmath>

namespace ebb::derivatives::detail {

/// ψ(x), to a few units in the last place of max(1, |ψ|).
template <class T>
T digamma(T x) {
  T shift = 0;
  if (x < 0) {
    // ψ(x) = ψ(1 - x) - π cot πx. Whole periods are removed first, which is exact.
    shift = -pi<T> / std::tan(pi<T> * (x - std::round(x)));
    x = 1 - x;
  }
  // ψ(x) = ψ(x + 1) - 1 / x, until the series below is as exact as an 80-bit long double.
  while (x < 12) {
    shift -= 1 / x;
    x += 1;
  }
  // ψ(x) ~ log x - 1 / 2x - Σ B(2k) / (2k x^2k), with the Bernoulli numbers B.
  const T w = 1 / x / x;
  const T tail = T(1) / 132 - w * (T(691) / 32760 - w * (T(1) / 12 - w * (T(3617) / 8160)));
  const T series = w * (T(1) / 12 - w * (T(1) / 120 - w * (T(1) / 252 - w * (T(1) / 240 - w * tail))));
  return std::log(x) - T(0.5) / x - series + shift;
}

}  // namespace ebb::derivatives::detail
