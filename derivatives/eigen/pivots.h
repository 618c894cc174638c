// The steps of elimination that LDLT and LU share.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

/// The first row of a column whose magnitude is largest.
template <class T>
Index largest_element(const View<T>& column) {
  Index best = 0;
  auto largest = std::abs(column(0));
  for (Index i = 1; i < column.rows; ++i) {
    const auto size = std::abs(column(i));
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  return best;
}

/// Reaches the sign of a factorisation's permutation.
template <class Factors>
struct Permuted : Factors {
  static int sign(const Factors& factors) { return static_cast<int>(factors.*&Permuted::m_det_p); }
};

/// As linear::undefined_along(), of a real or complex number.
template <class T>
T undefined_along_parts(const T& x) {
  if constexpr (Eigen::NumTraits<T>::IsComplex) {
    const auto zero = linear::undefined_along(x.real()) + linear::undefined_along(x.imag());
    return {zero, zero};
  } else {
    return linear::undefined_along(x);
  }
}

/// Divides the column below a pivot by it. Eigen passes over a zero, and the factors then have no derivative.
template <class T>
void divide_by_pivot(const View<T>& a, Index k) {
  const T pivot = a(k, k);
  if (pivot != T(0)) {
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) /= pivot;
  } else {
    for (Index i = k + 1; i < a.rows; ++i) a(k, k) += undefined_along_parts(a(i, k)) + undefined_along_parts(pivot);
  }
}

}  // namespace ebb::eigen
