// The steps of elimination that LDLT and LU share.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

/// The first row of a column whose magnitude is largest.
template <class T>
Index largest_element(const View<T>& column) {
  Index best = 0;
  T largest = std::abs(column(0));
  for (Index i = 1; i < column.rows; ++i) {
    const T size = std::abs(column(i));
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  return best;
}

/// Divides the column below a pivot by it. Eigen passes over a zero, and the factors then have no derivative.
template <class T>
void divide_by_pivot(const View<T>& a, Index k) {
  const T pivot = a(k, k);
  if (pivot != 0) {
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) /= pivot;
  } else {
    for (Index i = k + 1; i < a.rows; ++i) a(k, k) += linear::undefined_along(a(i, k)) + linear::undefined_along(pivot);
  }
}

}  // namespace ebb::eigen
