// What the routines of LAPACK share. Each has LAPACKE's parameters and gives `info`, and Fortran's spelling calls it
// too. After a factorisation that has failed, the derivatives of what it was to compute are NaN.
#pragma once

#include <ebb/derivatives/linear/blas.h>

namespace ebb::blas {

inline bool is_letter(char given, char capital) { return given == capital || given == capital + ('a' - 'A'); }

/// The option that a letter stands for, where `first` is that of the first letter, and the others follow on.
inline int option(char given, int first, char a, char b, char c = 0) {
  require(is_letter(given, a) || is_letter(given, b) || (c != 0 && is_letter(given, c)));
  return first + (is_letter(given, a) ? 0 : is_letter(given, b) ? 1 : 2);
}

inline int part_option(char given) { return option(given, kUpper, 'U', 'L'); }
inline int transposition_option(char given) { return option(given, kPlain, 'N', 'T', 'C'); }
inline int diagonal_option(char given) { return option(given, kFull, 'N', 'U'); }
inline int side_option(char given) { return option(given, kLeft, 'L', 'R'); }

/// The matrix whose lower triangle is the part that is stored.
template <class T>
View<T> as_lower(T* a, int order, char part, Index n, Index stride) {
  return matrix(a, order, n, n, stride, part_option(part) == kLower ? kPlain : kTransposed);
}

/// Copies a triangle.
template <class T>
void copy_part(linear::Triangle part, Input<T> from, View<T> to) {
  linear::for_each_element(to, [&](Index i, Index j) {
    if (part.holds(i, j)) to(i, j) = from(i, j);
  });
}

template <class T>
void set_to_identity(View<T> x) {
  linear::for_each_element(x, [&](Index i, Index j) { x(i, j) = i == j ? 1 : 0; });
}

/// Zero, with no derivative with respect to any element.
template <class T>
auto undefined_along(const View<T>& x) {
  std::remove_const_t<T> zero = 0;
  linear::for_each_element(x, [&](Index i, Index j) { zero += linear::undefined_along(x(i, j)); });
  return zero;
}

/// Leaves the values of `x` as they are, with no derivative by themselves or by `cause`.
template <class T>
void spoil(View<T> x, T cause) {
  const T zero = linear::undefined_along(cause);
  linear::for_each_element(x, [&](Index i, Index j) { x(i, j) += zero + linear::undefined_along(x(i, j)); });
}

/// One more than the place of the first zero on the diagonal, or zero.
template <class T>
Index first_zero_pivot(const View<T>& a) {
  Index found = 0;
  for (Index k = std::min(a.rows, a.cols); k > 0; --k) found = a(k - 1, k - 1) == 0 ? k : found;
  return found;
}

}  // namespace ebb::blas
