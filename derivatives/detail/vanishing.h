// What a function looks like at a branch point.
#pragma once

#include <ebb/rule.h>

#include <limits>

namespace ebb::derivatives::detail {

/// The value at the origin of a function of x and y that vanishes there like a power of the distance. Its derivatives
/// of lower orders than that power are zero, and the others do not exist.
template <class T>
[[gnu::const]] T vanishing([[no_derivative]] T power, T /*x*/, T /*y*/) {
  return power > 0 ? 0 : std::numeric_limits<T>::quiet_NaN();
}

template <class T>
[[derivative_of(vanishing)]] auto vanishing_derivative(T power, T x, T y) {
  const T slope = vanishing(power - 1, x, y);
  return with_pullback(vanishing(power, x, y), [slope](T v) { return std::tuple<T, T>{v * slope, v * slope}; });
}

}  // namespace ebb::derivatives::detail
