// LAPACK's solvers of banded matrices, as loops. Their work is proportional to the matrix, and so is their tape.
#pragma once

#include <ebb/derivatives/lapack/equations.h>

namespace ebb::blas {

// ---- A tridiagonal matrix. Swapping rows fills a second diagonal above, which takes the place of the one below. ----

template <class Library, class T>
Index gtsv(int order, Index n, Index columns, T* below, T* diagonal, T* above, T* b, Index b_stride) {
  const View x = matrix(b, order, n, columns, b_stride);
  for (Index k = 0; k < n; ++k) {
    const bool swaps = k + 1 < n && std::abs(diagonal[k]) < std::abs(below[k]);
    if (!swaps && diagonal[k] == 0) return spoil(x, diagonal[k]), k + 1;
    if (k + 1 == n) break;
    if (swaps) {
      std::swap(diagonal[k], below[k]);
      std::swap(above[k], diagonal[k + 1]);
      linear::swap_rows(x, k, k + 1);
    }
    const T factor = below[k] / diagonal[k];
    diagonal[k + 1] -= factor * above[k];
    for (Index j = 0; j < columns; ++j) x(k + 1, j) -= factor * x(k, j);
    if (k + 2 == n) {
      if (swaps) below[k] = diagonal[k];
    } else {
      below[k] = swaps ? above[k + 1] : T(0);
      if (swaps) above[k + 1] *= -factor;
    }
  }
  for (Index j = 0; j < columns; ++j) {
    for (Index k = n - 1; k >= 0; --k) {
      const T next = k + 1 < n ? above[k] * x(k + 1, j) : T(0);
      x(k, j) = (x(k, j) - next - (k + 2 < n ? below[k] * x(k + 2, j) : T(0))) / diagonal[k];
    }
  }
  return 0;
}

// ---- Any band. Swapping rows fills as many more diagonals above as there are below. ----

/// The whole matrix, of which only the elements within the band exist.
template <class T>
View<T> band(T* a, int order, Index rows, Index cols, Index below, Index above, Index stride) {
  require(rows >= 0 && below >= 0 && above >= 0);
  const View stored = matrix(a, order, 2 * below + above + 1, cols, stride);
  const Shape whole{rows, cols, stored.row_stride, stored.col_stride - stored.row_stride, false};
  return {cols > 0 ? &stored(below + above, 0) : a, whole};
}

template <class Library, class T, class Int>
Index gbtrf(int order, Index m, Index n, Index below, Index above, T* first, Index stride, Int* swaps) {
  const View a = band(first, order, m, n, below, above, stride);
  for (Index j = 0; j < n; ++j)
    for (Index i = std::max<Index>(0, j - below - above); i < std::min(j - above, m); ++i) a(i, j) = 0;
  for (Index k = 0; k < std::min(m, n); ++k) {
    eliminate_column(a.block(k, k, std::min(below + 1, m - k), std::min(below + above + 1, n - k)), 0, swaps + k);
    swaps[k] += static_cast<Int>(k + 1);
  }
  return first_zero_pivot(a);
}

template <class Library, class T, class Int>
Index gbtrs(int order, char transposition, Index n, Index below, Index above, Index columns, const T* first,
            Index a_stride, const Int* swaps, T* b, Index b_stride) {
  const View a = band(first, order, n, n, below, above, a_stride);
  const View x = matrix(b, order, n, columns, b_stride);
  const bool turns = is_transposed(transposition_option(transposition));
  for (Index j = 0; j < columns; ++j) {
    for (Index k = 0; k < n; ++k) {
      if (turns) {
        for (Index i = std::max<Index>(0, k - below - above); i < k; ++i) x(k, j) -= a(i, k) * x(i, j);
        x(k, j) /= a(k, k);
      } else {
        std::swap(x(k, j), x(swaps[k] - 1, j));
        for (Index i = k + 1; i < std::min(k + below + 1, n); ++i) x(i, j) -= a(i, k) * x(k, j);
      }
    }
    for (Index k = n - 1; k >= 0; --k) {
      if (turns) {
        for (Index i = k + 1; i < std::min(k + below + 1, n); ++i) x(k, j) -= a(i, k) * x(i, j);
        std::swap(x(k, j), x(swaps[k] - 1, j));
      } else {
        x(k, j) /= a(k, k);
        for (Index i = std::max<Index>(0, k - below - above); i < k; ++i) x(i, j) -= a(i, k) * x(k, j);
      }
    }
  }
  return 0;
}

template <class Library, class T, class Int>
Index gbsv(int order, Index n, Index below, Index above, Index columns, T* a, Index a_stride, Int* swaps, T* b,
           Index b_stride) {
  const Index info = gbtrf<Library>(order, n, n, below, above, a, a_stride, swaps);
  if (info == 0) return gbtrs<Library>(order, 'N', n, below, above, columns, a, a_stride, swaps, b, b_stride);
  spoil(matrix(b, order, n, columns, b_stride), band(a, order, n, n, below, above, a_stride)(info - 1, info - 1));
  return info;
}

}  // namespace ebb::blas
