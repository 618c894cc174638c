// LAPACK's solvers of linear equations, and its symmetric eigenproblem, for LAPACKE and Fortran alike. Each has
// LAPACKE's parameters, and gives `info`. The `Library` is an engine that also has lu(), cholesky() and eigenvectors().
//
// After a factorisation that has failed, the derivatives of what it was to compute are NaN.
#pragma once

#include <ebb/derivatives/linear/blas.h>
#include <ebb/derivatives/linear/factorisations.h>
#include <ebb/derivatives/linear/spectrum.h>

namespace ebb::blas {

/// A matrix of this size or more is factorised by the library.
inline constexpr Index kLargeFactorisation = 17;

inline bool is_letter(char given, char capital) { return given == capital || given == capital + ('a' - 'A'); }

/// The option that a letter stands for, where `first` is that of the first letter, and the others follow on.
inline int option(char given, int first, char a, char b, char c = 0) {
  require(is_letter(given, a) || is_letter(given, b) || (c != 0 && is_letter(given, c)));
  return first + (is_letter(given, a) ? 0 : is_letter(given, b) ? 1 : 2);
}

inline int part_option(char given) { return option(given, kUpper, 'U', 'L'); }
inline int transposition_option(char given) { return option(given, kPlain, 'N', 'T', 'C'); }
inline int diagonal_option(char given) { return option(given, kFull, 'N', 'U'); }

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

// ---- LU. Until they are handed back, the swaps count from zero. ----

template <class T, class Int>
[[ebb::stands_for("ebb::blas::large_lu")]] int lu_in_loops(T* first, Shape shape, Int* swaps) {
  const View<T> a(first, shape);
  for (Index k = 0; k < std::min(a.rows, a.cols); ++k) {
    Index best = k;
    for (Index i = k + 1; i < a.rows; ++i) best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
    swaps[k] = static_cast<Int>(best);
    linear::swap_rows(a, k, best);
    const T pivot = a(k, k);
    for (Index i = k + 1; i < a.rows; ++i) {
      if (pivot != 0)
        a(i, k) /= pivot;
      else
        a(k, k) += linear::undefined_along(a(i, k)) + linear::undefined_along(pivot);
    }
    for (Index j = k + 1; j < a.cols; ++j) {
      const T factor = a(k, j);
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * factor;
    }
  }
  return 0;
}

/// At a zero pivot, it leaves the matrix as it was and gives -1.
template <class Library, class T, class Int>
int large_lu(T* a, Shape shape, Int* swaps) {
  auto factors = zeros<T>(shape.rows, shape.cols);
  copy_elements<T>({a, shape}, factors.view());
  if (Library::lu(factors.view(), swaps) != 0) return -1;
  copy_elements<T>(factors.view(), {a, shape});
  for (Index k = 0; k < shape.rows; ++k) --swaps[k];
  return 0;
}

template <class Library, class T, class Int>
[[derivative_of(large_lu)]] auto large_lu_derivative(T* a, Shape shape, Int* swaps) {
  return linear::lu_rule<Library>(a, shape, swaps, [&] { return large_lu<Library>(a, shape, swaps); });
}

template <class Library, class T, class Int>
Index getrf(int order, Index m, Index n, T* a, Index a_stride, Int* swaps) {
  const View factors = matrix(a, order, m, n, a_stride);
  if (m != n || n < kLargeFactorisation || large_lu<Library>(a, factors, swaps) < 0) lu_in_loops(a, factors, swaps);
  for (Index k = 0; k < std::min(m, n); ++k) ++swaps[k];
  return first_zero_pivot(factors);
}

template <class Library, class T, class Int>
Index getrs(int order, char transposition, Index n, Index columns, const T* a, Index a_stride, const Int* swaps, T* b,
            Index b_stride) {
  const bool turns = is_transposed(transposition_option(transposition));
  const View factors = matrix(a, order, n, n, a_stride, turns ? kTransposed : kPlain);
  const View x = matrix(b, order, n, columns, b_stride);
  for (Index k = 0; k < (turns ? 0 : n); ++k) linear::swap_rows(x, k, swaps[k] - 1);
  for (const bool is_lower : {true, false}) linear::solve<Library>({is_lower, is_lower != turns}, factors, x);
  for (Index k = turns ? n : 0; k > 0; --k) linear::swap_rows(x, k - 1, swaps[k - 1] - 1);
  return 0;
}

template <class Library, class T, class Int>
Index gesv(int order, Index n, Index columns, T* a, Index a_stride, Int* swaps, T* b, Index b_stride) {
  const Index info = getrf<Library>(order, n, n, a, a_stride, swaps);
  if (info == 0) return getrs<Library>(order, 'N', n, columns, a, a_stride, swaps, b, b_stride);
  spoil(matrix(b, order, n, columns, b_stride), a[(info - 1) * (a_stride + 1)]);
  return info;
}

template <class Library, class T, class Int>
Index getri(int order, Index n, T* a, Index a_stride, const Int* swaps) {
  const View inverse = matrix(a, order, n, n, a_stride);
  if (const Index info = first_zero_pivot(inverse); info != 0) return spoil(inverse, inverse(info - 1, info - 1)), info;
  auto factors = Dense<T>::zeros(inverse);
  copy_elements(inverse, factors.view());
  linear::for_each_element(inverse, [&](Index i, Index j) { inverse(i, j) = i == j ? 1 : 0; });
  return getrs<Library>(order, 'N', n, n, factors.view().data, n, swaps, a, a_stride);
}

// ---- Triangles, and Cholesky ----

template <class Library, class T>
Index trtrs(int order, char part, char transposition, char diagonal, Index n, Index columns, const T* a, Index a_stride,
            T* b, Index b_stride) {
  const int turn = transposition_option(transposition);
  const linear::Triangle used = triangle(part_option(part), turn, diagonal_option(diagonal));
  const View factor = matrix(a, order, n, n, a_stride, turn);
  const View x = matrix(b, order, n, columns, b_stride);
  if (const Index info = used.unit ? 0 : first_zero_pivot(factor); info != 0)
    return spoil(x, factor(info - 1, info - 1)), info;
  linear::solve<Library>(used, factor, x);
  return 0;
}

/// The matrix whose lower triangle is the part that is stored.
template <class T>
View<T> as_lower(T* a, int order, char part, Index n, Index stride) {
  return matrix(a, order, n, n, stride, part_option(part) == kLower ? kPlain : kTransposed);
}

template <class Library, class T>
Index potrf(int order, char part, Index n, T* a, Index a_stride) {
  const View l = as_lower(a, order, part, n, a_stride);
  const Index failed =
      n < kLargeFactorisation ? linear::cholesky_in_loops(a, l) : linear::large_cholesky<Library>(a, l);
  for (Index j = 0; j < (failed < 0 ? 0 : n); ++j) spoil(l.block(j, j, n - j, 1), T(0));
  return failed + 1;
}

template <class Library, class T>
Index potrs(int order, char part, Index n, Index columns, const T* a, Index a_stride, T* b, Index b_stride) {
  const View l = as_lower(a, order, part, n, a_stride);
  const View x = matrix(b, order, n, columns, b_stride);
  for (const bool is_lower : {true, false}) linear::solve<Library>({is_lower}, is_lower ? l : l.transposed(), x);
  return 0;
}

template <class Library, class T>
Index posv(int order, char part, Index n, Index columns, T* a, Index a_stride, T* b, Index b_stride) {
  const Index info = potrf<Library>(order, part, n, a, a_stride);
  if (info == 0) return potrs<Library>(order, part, n, columns, a, a_stride, b, b_stride);
  spoil(matrix(b, order, n, columns, b_stride), a[(info - 1) * (a_stride + 1)]);
  return info;
}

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

// ---- The symmetric eigenproblem ----

struct EigenRequest {
  Index size;
  char part;  ///< Which triangle the library is to reduce, as that decides the vectors' signs.
  bool divides;
  bool shows_vectors;
};

/// Of the lower triangle of `a`. All three arrays are column-major, and have no gaps.
template <class Library, class T>
Index decompose(EigenRequest request, const T* a, T* values, T* vectors) {
  const Shape shape = Shape::by_columns(request.size, request.size, request.size);
  const View<const T> lower(a, shape);
  copy_elements(is_letter(request.part, 'L') ? lower : lower.transposed(), View(vectors, shape));
  return Library::eigenvectors(request.divides, request.part, View(vectors, shape), values);
}

template <class Library, class T>
[[derivative_of(decompose)]] auto decompose_derivative(EigenRequest request, const T* a, T* values, T* vectors) {
  return linear::spectrum_rule<Library>(request.size, a, values, vectors, std::numeric_limits<T>::epsilon(),
                                        request.shows_vectors,
                                        [&] { return decompose<Library>(request, a, values, vectors); });
}

/// Without vectors LAPACK leaves rubbish in the triangle, and this leaves it alone.
template <class Library, class T>
Index syev(int order, char job, char part, Index n, T* a, Index a_stride, T* values, bool divides = false) {
  const bool shows_vectors = option(job, 0, 'N', 'V') == 1;
  const View given = as_lower(a, order, part, n, a_stride);
  if (n == 0) return 0;
  auto lower = zeros<T>(n, n);
  auto vectors = zeros<T>(n, n);
  for (Index j = 0; j < n; ++j) copy_elements(given.block(j, j, n - j, 1), lower.view().block(j, j, n - j, 1));
  const Index info =
      decompose<Library, T>({n, part, divides, shows_vectors}, lower.view().data, values, vectors.view().data);
  if (shows_vectors) copy_elements(vectors.view(), matrix(a, order, n, n, a_stride));
  if (info != 0) spoil(column(values, n, 1), T(0));
  if (info != 0 && shows_vectors) spoil(given, T(0));
  return info;
}

template <class Library, class T>
Index syevd(int order, char job, char part, Index n, T* a, Index a_stride, T* values) {
  return syev<Library>(order, job, part, n, a, a_stride, values, true);
}

}  // namespace ebb::blas
