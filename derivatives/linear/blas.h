// The common real routines of BLAS, for CBLAS and Fortran alike. Large products and solves, and their derivatives, are
// run by the library, which is the `Engine`.
#pragma once

#include <ebb/derivatives/linear/products.h>
#include <ebb/detail/errors.h>

namespace ebb::blas {

using linear::Dense;
using linear::Index;
using linear::Input;
using linear::Shape;
using linear::View;

// ---- Arguments as views ----

inline void require(bool is_valid) {
  if (!is_valid)
    throw detail::InvalidArgument(
        "ebb: a BLAS or LAPACK routine is given a bad option, a negative size, or a stride that is too small");
}

/// With a negative stride, the first element is the last in memory.
template <class T>
View<T> column(T* x, Index size, Index stride) {
  return {stride < 0 && size > 0 ? x - (size - 1) * stride : x, {size, 1, stride, 0, false}};
}

/// The options, with the numbers that CBLAS gives them.
inline constexpr int kByRows = 101, kByColumns = 102;
inline constexpr int kPlain = 111, kTransposed = 112, kAdjoint = 113;
inline constexpr int kUpper = 121, kLower = 122;
inline constexpr int kFull = 131, kUnit = 132;
inline constexpr int kLeft = 141, kRight = 142;

inline bool is_transposed(int transposition) { return transposition == kTransposed || transposition == kAdjoint; }

/// A matrix that has these rows and columns once it has been transposed as asked.
template <class T>
View<T> matrix(T* a, int order, Index rows, Index cols, Index stride, int transposition = kPlain) {
  const bool by_rows = (order == kByRows) != is_transposed(transposition);
  require(rows >= 0 && cols >= 0 && stride >= (by_rows ? cols : rows));
  return {a, by_rows ? Shape::by_rows(rows, cols, stride) : Shape::by_columns(rows, cols, stride)};
}

inline linear::Triangle triangle(int part, int transposition = kPlain, int diagonal = kFull) {
  return {(part == kLower) != is_transposed(transposition), diagonal == kUnit};
}

template <class T>
Dense<T> zeros(Index rows, Index cols) {
  return Dense<T>::zeros(Shape::by_columns(rows, cols, rows));
}

/// The elements of a matrix, in one of any order.
template <class T>
void copy_elements(Input<T> from, View<T> to) {
  linear::for_each_element(to, [&](Index i, Index j) { to(i, j) = from(i, j); });
}

// ---- Factors of zero ----
//
// BLAS does not read what it is to multiply by zero, which may be unset or even absent. Yet that is the derivative with
// respect to the factor. So it is read only where the factor is active, and even then cannot change a value.

/// The zero, with its derivative, where it is active. Otherwise one.
template <class T>
T zero_if_active(T zero) {
  const T one = linear::one_if_active(zero);
  return zero * one + (1 - one);
}

/// The product with a zero that is active.
template <class T>
T vanishing(T zero, T x) {
  return std::isfinite(x) ? zero * x : linear::undefined_along(zero);
}

/// x *= factor. What `prepare` does to x first is wanted only if x is to be read.
template <class T, class Prepare>
void scale_result(T factor, View<T> x, Prepare prepare) {
  const bool vanishes = factor == 0;
  const T zero = vanishes ? zero_if_active(factor) : 1;
  if (!vanishes || zero == 0) prepare();
  if (x.row_major) x = x.transposed();
  for (Index j = 0; j < x.cols; ++j) {
    if (!vanishes)
      for (Index i = 0; i < x.rows; ++i) x(i, j) *= factor;
    else if (zero == 0)
      for (Index i = 0; i < x.rows; ++i) x(i, j) = vanishing(zero, x(i, j));
    else
      for (Index i = 0; i < x.rows; ++i) x(i, j) = 0;
  }
}

template <class T>
void scale_result(T factor, View<T> x) {
  scale_result(factor, x, [] {});
}

/// c += alpha a b
template <class Engine, class T>
void add_product(T alpha, Input<T> a, Input<T> b, View<T> c) {
  if (alpha != 0) return linear::multiply<Engine>(alpha, a, b, c);
  const T zero = zero_if_active(alpha);
  if (zero != 0) return;
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      T sum = 0;
      for (Index k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
      c(i, j) += vanishing(zero, sum);
    }
  }
}

// ---- Vectors. Each routine has CBLAS's parameters. ----

template <class Engine, class T>
T dot(Index n, const T* x, Index x_stride, const T* y, Index y_stride) {
  const View a = column(x, n, x_stride);
  const View b = column(y, n, y_stride);
  T sum = 0;
  for (Index i = 0; i < n; ++i) sum += a(i) * b(i);
  return sum;
}

// Libraries disagree on the norm of a vector whose stride is not positive.
template <class Engine, class T>
T nrm2(Index n, const T* x, Index stride) {
  require(stride > 0);
  return linear::scaled_norm(column(x, n, stride));
}

template <class Engine, class T>
T asum(Index n, const T* x, Index stride) {
  T sum = 0;
  for (Index i = 0; i < (stride > 0 ? n : 0); ++i) sum += std::abs(x[i * stride]);
  return sum;
}

template <class Engine, class T>
void axpy(Index n, T alpha, const T* x, Index x_stride, T* y, Index y_stride) {
  const View from = column(x, n, x_stride);
  const View to = column(y, n, y_stride);
  if (alpha != 0)
    for (Index i = 0; i < n; ++i) to(i) += alpha * from(i);
  else if (const T zero = zero_if_active(alpha); zero == 0)
    for (Index i = 0; i < n; ++i) to(i) += vanishing(zero, from(i));
}

template <class Engine, class T>
void scal(Index n, T alpha, T* x, Index stride) {
  if (stride <= 0) return;
  if (alpha == 0 && Engine::template scaling_clears_nan<T>()) return scale_result(alpha, column(x, n, stride));
  for (Index i = 0; i < n; ++i) x[i * stride] *= alpha;
}

template <class Engine, class T>
void copy(Index n, const T* x, Index x_stride, T* y, Index y_stride) {
  const View from = column(x, n, x_stride);
  const View to = column(y, n, y_stride);
  for (Index i = 0; i < n; ++i) to(i) = from(i);
}

template <class Engine, class T>
void swap(Index n, T* x, Index x_stride, T* y, Index y_stride) {
  const View a = column(x, n, x_stride);
  const View b = column(y, n, y_stride);
  for (Index i = 0; i < n; ++i) std::swap(a(i), b(i));
}

// ---- A matrix and vectors ----

template <class Engine, class T>
void gemv(int order, int transposition, Index m, Index n, T alpha, const T* a, Index a_stride, const T* x,
          Index x_stride, T beta, T* y, Index y_stride) {
  const bool turns = is_transposed(transposition);
  const View factor = matrix(a, order, turns ? n : m, turns ? m : n, a_stride, transposition);
  require(x_stride != 0 && y_stride != 0);
  if (m == 0 || n == 0) return;
  const View result = column(y, factor.rows, y_stride);
  scale_result(beta, result);
  add_product<linear::Loops>(alpha, factor, column(x, factor.cols, x_stride), result);
}

template <class Engine, class T>
void ger(int order, Index m, Index n, T alpha, const T* x, Index x_stride, const T* y, Index y_stride, T* a,
         Index a_stride) {
  require(x_stride != 0 && y_stride != 0);
  add_product<linear::Loops>(alpha, column(x, m, x_stride), column(y, n, y_stride).transposed(),
                             matrix(a, order, m, n, a_stride));
}

template <class Engine, class T>
void trsv(int order, int part, int transposition, int diagonal, Index n, const T* a, Index a_stride, T* x,
          Index x_stride) {
  require(x_stride != 0);
  linear::solve_in_loops(triangle(part, transposition, diagonal), matrix(a, order, n, n, a_stride, transposition),
                         column(x, n, x_stride));
}

// ---- Matrices ----

template <class Engine, class T>
void gemm(int order, int of_a, int of_b, Index m, Index n, Index k, T alpha, const T* a, Index a_stride, const T* b,
          Index b_stride, T beta, T* c, Index c_stride) {
  const View left = matrix(a, order, m, k, a_stride, of_a);
  const View right = matrix(b, order, k, n, b_stride, of_b);
  const View result = matrix(c, order, m, n, c_stride);
  scale_result(beta, result);
  add_product<Engine>(alpha, left, right, result);
}

template <class Engine, class T>
void trsm(int order, int side, int part, int transposition, int diagonal, Index m, Index n, T alpha, const T* a,
          Index a_stride, T* b, Index b_stride) {
  const bool on_left = side == kLeft;
  const linear::Triangle used = triangle(part, transposition, diagonal);
  const View factor = matrix(a, order, on_left ? m : n, on_left ? m : n, a_stride, transposition);
  const View result = matrix(b, order, m, n, b_stride);
  scale_result(alpha, result, [=] {
    linear::solve<Engine>(on_left ? used : used.transposed(), on_left ? factor : factor.transposed(),
                          on_left ? result : result.transposed());
  });
}

// ---- Symmetric and triangular matrices, which are written out in full ----

/// c += alpha s b, or c += alpha b s, where s is the symmetric or triangular matrix of which `a` holds a part.
template <class Engine, class T>
void add_structured_product(T alpha, int side, linear::Triangle part, bool is_symmetric, Input<T> a, Input<T> b,
                            View<T> c) {
  const T factor = alpha == 0 ? zero_if_active(alpha) : alpha;
  if (alpha == 0 && factor != 0) return;
  auto whole = zeros<T>(a.rows, a.rows);
  const View<T> s = whole.view();
  linear::for_each_element(s, [&](Index i, Index j) {
    s(i, j) = part.holds(i, j) ? a(i, j) : i == j ? T(1) : is_symmetric ? a(j, i) : T(0);
  });
  add_product<Engine, T>(factor, side == kLeft ? Input<T>(s) : b, side == kLeft ? b : Input<T>(s), c);
}

/// b = alpha t b, or b = alpha b t, for a triangle t.
template <class Engine, class T>
void apply_triangle(T alpha, int side, linear::Triangle part, Input<T> a, View<T> b) {
  auto given = zeros<T>(b.rows, b.cols);
  copy_elements(b, given.view());
  scale_result(T(0), b);
  add_structured_product<Engine, T>(alpha, side, part, false, a, given.view(), b);
}

template <class Engine, class T>
void symv(int order, int part, Index n, T alpha, const T* a, Index a_stride, const T* x, Index x_stride, T beta, T* y,
          Index y_stride) {
  require(x_stride != 0 && y_stride != 0);
  const View result = column(y, n, y_stride);
  scale_result(beta, result);
  add_structured_product<linear::Loops, T>(alpha, kLeft, triangle(part), true, matrix(a, order, n, n, a_stride),
                                           column(x, n, x_stride), result);
}

template <class Engine, class T>
void trmv(int order, int part, int transposition, int diagonal, Index n, const T* a, Index a_stride, T* x,
          Index x_stride) {
  require(x_stride != 0);
  apply_triangle<linear::Loops, T>(1, kLeft, triangle(part, transposition, diagonal),
                                   matrix(a, order, n, n, a_stride, transposition), column(x, n, x_stride));
}

template <class Engine, class T>
void symm(int order, int side, int part, Index m, Index n, T alpha, const T* a, Index a_stride, const T* b,
          Index b_stride, T beta, T* c, Index c_stride) {
  const Index size = side == kLeft ? m : n;
  const View result = matrix(c, order, m, n, c_stride);
  scale_result(beta, result);
  add_structured_product<Engine, T>(alpha, side, triangle(part), true, matrix(a, order, size, size, a_stride),
                                    matrix(b, order, m, n, b_stride), result);
}

template <class Engine, class T>
void trmm(int order, int side, int part, int transposition, int diagonal, Index m, Index n, T alpha, const T* a,
          Index a_stride, T* b, Index b_stride) {
  const Index size = side == kLeft ? m : n;
  apply_triangle<Engine, T>(alpha, side, triangle(part, transposition, diagonal),
                            matrix(a, order, size, size, a_stride, transposition), matrix(b, order, m, n, b_stride));
}

template <class Engine, class T>
void syrk(int order, int part, int transposition, Index n, Index k, T alpha, const T* a, Index a_stride, T beta, T* c,
          Index c_stride) {
  const View factor = matrix(a, order, n, k, a_stride, transposition);
  const View stored = matrix(c, order, n, n, c_stride);
  const View lower = part == kLower ? stored : stored.transposed();
  auto product = zeros<T>(n, n);
  const View<T> square = product.view();
  add_product<Engine, T>(alpha, factor, factor.transposed(), square);
  for (Index j = 0; j < n; ++j) {
    scale_result(beta, lower.block(j, j, n - j, 1));
    for (Index i = j; i < n; ++i) lower(i, j) += square(i, j);
  }
}

}  // namespace ebb::blas
