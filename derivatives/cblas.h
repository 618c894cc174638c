// The common real routines of CBLAS, in single and double precision. The tool includes this at the end of a file that
// has included a <cblas.h>. Large products and solves, and their derivatives, are run by that library.
#pragma once

#include <ebb/derivatives/linear/products.h>
#include <ebb/detail/errors.h>

namespace ebb::cblas {

using linear::Index;
using linear::Input;
using linear::Shape;
using linear::View;

class Engine {
 public:
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    choose<T>(cblas_sgemm, cblas_dgemm)(order(c), transposition(a, c), transposition(b, c), count(c.rows),
                                        count(c.cols), count(a.cols), alpha, a.data, leading(a), b.data, leading(b), 1,
                                        c.data, leading(c));
  }

  template <class T>
  static void solve(linear::Triangle part, Input<T> a, View<T> b) {
    const bool is_stored_lower = part.lower == (a.row_major == b.row_major);
    choose<T>(cblas_strsm, cblas_dtrsm)(order(b), CblasLeft, is_stored_lower ? CblasLower : CblasUpper,
                                        transposition(a, b), part.unit ? CblasUnit : CblasNonUnit, count(b.rows),
                                        count(b.cols), 1, a.data, leading(a), b.data, leading(b));
  }

  /// Whether `scal` by zero does, on which libraries and their versions disagree.
  template <class T>
  [[no_derivative, gnu::const]] static bool scaling_clears_nan() {
    T x = std::numeric_limits<T>::quiet_NaN();
    choose<T>(cblas_sscal, cblas_dscal)(1, 0, &x, 1);
    return x == 0;
  }

 private:
  template <class T, class Single, class Double>
  static auto* choose([[maybe_unused]] Single* single, [[maybe_unused]] Double* twice) {
    if constexpr (std::is_same_v<T, float>)
      return single;
    else
      return twice;
  }

  // Libraries differ in their type of integer.
  template <class Result, class Count, class... Others>
  static Count count_type(Result (*)(Count, Others...));
  using Count = decltype(count_type(cblas_dscal));

  static Count count(Index value) { return static_cast<Count>(value); }
  static Count leading(const Shape& x) { return count(x.row_major ? x.row_stride : x.col_stride); }
  static decltype(CblasRowMajor) order(const Shape& x) { return x.row_major ? CblasRowMajor : CblasColMajor; }
  static decltype(CblasTrans) transposition(const Shape& x, const Shape& like) {
    return x.row_major == like.row_major ? CblasNoTrans : CblasTrans;
  }
};

// ---- Arguments as views ----

inline void require(bool is_valid) {
  if (!is_valid)
    throw detail::InvalidArgument("ebb: a CBLAS routine is given a negative size, or a stride that is too small");
}

/// With a negative stride, the first element is the last in memory.
template <class T>
View<T> column(T* x, Index size, Index stride) {
  return {stride < 0 && size > 0 ? x - (size - 1) * stride : x, {size, 1, stride, 0, false}};
}

/// A matrix that has these rows and columns once it has been transposed as asked.
template <class T, class Order, class Transposition = decltype(CblasNoTrans)>
View<T> matrix(T* a, Order order, Index rows, Index cols, Index stride, Transposition transposition = CblasNoTrans) {
  const bool is_transposed = transposition == CblasTrans || transposition == CblasConjTrans;
  const bool by_rows = (order == CblasRowMajor) != is_transposed;
  require(rows >= 0 && cols >= 0 && stride >= (by_rows ? cols : rows));
  return {a, by_rows ? Shape::by_rows(rows, cols, stride) : Shape::by_columns(rows, cols, stride)};
}

template <class Part, class Transposition, class Diagonal>
linear::Triangle triangle(Part part, Transposition transposition, Diagonal diagonal) {
  const bool is_transposed = transposition == CblasTrans || transposition == CblasConjTrans;
  return {(part == CblasLower) != is_transposed, diagonal == CblasUnit};
}

// ---- Factors of zero ----
//
// BLAS does not read what it is to multiply by zero, which may be unset or even absent. Yet that is the derivative with
// respect to the factor. So it is read only where the factor is active, and even then cannot change a value.

/// The product with a zero that is active.
template <class T>
T vanishing(T zero, T x) {
  return std::isfinite(x) ? zero * x : linear::undefined_along(zero);
}

/// x *= factor. What `prepare` does to x first is wanted only if x is to be read.
template <class T, class Prepare>
void scale_result(T factor, View<T> x, Prepare prepare) {
  const T zero = factor == 0 ? linear::zero_if_active(factor) : 1;
  if (factor != 0 || zero == 0) prepare();
  if (x.row_major) x = x.transposed();
  for (Index j = 0; j < x.cols; ++j) {
    if (factor != 0)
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
  const T zero = linear::zero_if_active(alpha);
  if (zero != 0) return;
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      T sum = 0;
      for (Index k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
      c(i, j) += vanishing(zero, sum);
    }
  }
}

// ---- Vectors ----

template <class T, class Int>
[[ebb::stands_for("cblas_sdot", "cblas_ddot")]] T dot(Int n, const T* x, Int x_stride, const T* y, Int y_stride) {
  const View a = column(x, n, x_stride);
  const View b = column(y, n, y_stride);
  T sum = 0;
  for (Index i = 0; i < n; ++i) sum += a(i) * b(i);
  return sum;
}

// Libraries disagree on the norm of a vector whose stride is not positive.
template <class T, class Int>
[[ebb::stands_for("cblas_snrm2", "cblas_dnrm2")]] T norm(Int n, const T* x, Int stride) {
  require(stride > 0);
  return linear::scaled_norm(column(x, n, stride));
}

template <class T, class Int>
[[ebb::stands_for("cblas_sasum", "cblas_dasum")]] T sum_of_magnitudes(Int n, const T* x, Int stride) {
  T sum = 0;
  for (Index i = 0; i < (stride > 0 ? n : 0); ++i) sum += std::abs(x[i * stride]);
  return sum;
}

template <class T, class Int>
[[ebb::stands_for("cblas_saxpy", "cblas_daxpy")]] void add_scaled(Int n, T alpha, const T* x, Int x_stride, T* y,
                                                                  Int y_stride) {
  const View from = column(x, n, x_stride);
  const View to = column(y, n, y_stride);
  if (alpha != 0)
    for (Index i = 0; i < n; ++i) to(i) += alpha * from(i);
  else if (const T zero = linear::zero_if_active(alpha); zero == 0)
    for (Index i = 0; i < n; ++i) to(i) += vanishing(zero, from(i));
}

template <class T, class Int>
[[ebb::stands_for("cblas_sscal", "cblas_dscal")]] void scale(Int n, T alpha, T* x, Int stride) {
  if (stride <= 0) return;
  if (alpha == 0 && Engine::scaling_clears_nan<T>()) return scale_result(alpha, column(x, n, stride));
  for (Index i = 0; i < n; ++i) x[i * stride] *= alpha;
}

template <class T, class Int>
[[ebb::stands_for("cblas_scopy", "cblas_dcopy")]] void copy(Int n, const T* x, Int x_stride, T* y, Int y_stride) {
  const View from = column(x, n, x_stride);
  const View to = column(y, n, y_stride);
  for (Index i = 0; i < n; ++i) to(i) = from(i);
}

template <class T, class Int>
[[ebb::stands_for("cblas_sswap", "cblas_dswap")]] void exchange(Int n, T* x, Int x_stride, T* y, Int y_stride) {
  const View a = column(x, n, x_stride);
  const View b = column(y, n, y_stride);
  for (Index i = 0; i < n; ++i) std::swap(a(i), b(i));
}

// ---- A matrix and vectors ----

template <class T, class Int, class Order, class Transposition>
[[ebb::stands_for("cblas_sgemv", "cblas_dgemv")]] void multiply_vector(Order order, Transposition transposition, Int m,
                                                                       Int n, T alpha, const T* a, Int a_stride,
                                                                       const T* x, Int x_stride, T beta, T* y,
                                                                       Int y_stride) {
  const bool is_transposed = transposition == CblasTrans || transposition == CblasConjTrans;
  const View factor = matrix(a, order, is_transposed ? n : m, is_transposed ? m : n, a_stride, transposition);
  require(x_stride != 0 && y_stride != 0);
  if (m == 0 || n == 0) return;
  const View result = column(y, factor.rows, y_stride);
  scale_result(beta, result);
  add_product<linear::Loops>(alpha, factor, column(x, factor.cols, x_stride), result);
}

template <class T, class Int, class Order>
[[ebb::stands_for("cblas_sger", "cblas_dger")]] void add_outer_product(Order order, Int m, Int n, T alpha, const T* x,
                                                                       Int x_stride, const T* y, Int y_stride, T* a,
                                                                       Int a_stride) {
  require(x_stride != 0 && y_stride != 0);
  add_product<linear::Loops>(alpha, column(x, m, x_stride), column(y, n, y_stride).transposed(),
                             matrix(a, order, m, n, a_stride));
}

template <class T, class Int, class Order, class Part, class Transposition, class Diagonal>
[[ebb::stands_for("cblas_strsv", "cblas_dtrsv")]] void solve_vector(Order order, Part part, Transposition transposition,
                                                                    Diagonal diagonal, Int n, const T* a, Int a_stride,
                                                                    T* x, Int x_stride) {
  require(x_stride != 0);
  linear::solve_in_loops(triangle(part, transposition, diagonal), matrix(a, order, n, n, a_stride, transposition),
                         column(x, n, x_stride));
}

// ---- Matrices ----

template <class T, class Int, class Order, class Transposition>
[[ebb::stands_for("cblas_sgemm", "cblas_dgemm")]] void multiply(Order order, Transposition of_a, Transposition of_b,
                                                                Int m, Int n, Int k, T alpha, const T* a, Int a_stride,
                                                                const T* b, Int b_stride, T beta, T* c, Int c_stride) {
  const View left = matrix(a, order, m, k, a_stride, of_a);
  const View right = matrix(b, order, k, n, b_stride, of_b);
  const View result = matrix(c, order, m, n, c_stride);
  scale_result(beta, result);
  add_product<Engine>(alpha, left, right, result);
}

template <class T, class Int, class Order, class Side, class Part, class Transposition, class Diagonal>
[[ebb::stands_for("cblas_strsm", "cblas_dtrsm")]] void solve(Order order, Side side, Part part,
                                                             Transposition transposition, Diagonal diagonal, Int m,
                                                             Int n, T alpha, const T* a, Int a_stride, T* b,
                                                             Int b_stride) {
  const bool on_left = side == CblasLeft;
  const linear::Triangle used = triangle(part, transposition, diagonal);
  const View factor = matrix(a, order, on_left ? m : n, on_left ? m : n, a_stride, transposition);
  const View result = matrix(b, order, m, n, b_stride);
  scale_result(alpha, result, [=] {
    linear::solve<Engine>(on_left ? used : used.transposed(), on_left ? factor : factor.transposed(),
                          on_left ? result : result.transposed());
  });
}

}  // namespace ebb::cblas
