// LAPACK's norms, and its estimates of condition numbers. An estimate may guide a program, but its derivative is NaN.
#pragma once

#include <ebb/derivatives/lapack/arguments.h>

namespace ebb::blas {

template <class T>
T matrix_norm(char kind, View<const T> a) {
  if (is_letter(kind, 'F') || is_letter(kind, 'E')) return linear::scaled_norm(a);
  const bool sums = kind == '1' || option(kind, 0, 'M', 'O', 'I') > 0;
  if (is_letter(kind, 'I')) a = a.transposed();
  T largest = 0;
  for (Index j = 0; j < a.cols; ++j) {
    T own = 0;
    for (Index i = 0; i < a.rows; ++i) {
      const T size = std::abs(a(i, j));
      own = sums ? own + size : size > own || std::isnan(size) ? size : own;
    }
    largest = own > largest || std::isnan(own) ? own : largest;
  }
  return largest;
}

template <class Library, class T>
T lange(int order, char kind, Index m, Index n, const T* a, Index a_stride) {
  return matrix_norm(kind, matrix(a, order, m, n, a_stride));
}

template <class Library, class T>
T lansy(int order, char kind, char part, Index n, const T* a, Index a_stride) {
  const View lower = as_lower(a, order, part, n, a_stride);
  auto whole = zeros<T>(n, n);
  copy_part({true}, lower, whole.view());
  copy_part({true}, lower, whole.view().transposed());
  return matrix_norm<T>(kind, whole.view());
}

template <class Library, class T>
Index gecon(int order, char kind, Index n, const T* a, Index a_stride, T norm, T* reciprocal) {
  const View factors = matrix(a, order, n, n, a_stride);
  *reciprocal =
      Library::condition_of_lu(kind, a, factors, norm) + undefined_along(factors) + linear::undefined_along(norm);
  return 0;
}

template <class Library, class T>
Index pocon(int order, char part, Index n, const T* a, Index a_stride, T norm, T* reciprocal) {
  const View l = as_lower(a, order, part, n, a_stride);
  *reciprocal = Library::condition_of_cholesky(a, l, norm) + undefined_along(l) + linear::undefined_along(norm);
  return 0;
}

template <class Library, class T>
Index trcon(int order, char kind, char part, char diagonal, Index n, const T* a, Index a_stride, T* reciprocal) {
  const View whole = matrix(a, order, n, n, a_stride);
  *reciprocal = Library::condition_of_triangle(kind, part, diagonal, a, whole) + undefined_along(whole);
  return 0;
}

}  // namespace ebb::blas
