// LAPACK's solvers and inverses of full matrices.
#pragma once

#include <ebb/derivatives/lapack/arguments.h>
#include <ebb/derivatives/linear/factorisations.h>

namespace ebb::blas {

/// A matrix of this size or more is factorised by the library.
inline constexpr Index kLargeFactorisation = 17;

// ---- LU. Until they are handed back, the swaps count from zero. ----

/// Step k, which notes the row that it has swapped in.
template <class T, class Int>
void eliminate_column(const View<T>& a, Index k, Int* swap) {
  Index best = k;
  for (Index i = k + 1; i < a.rows; ++i) best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
  *swap = static_cast<Int>(best);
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

template <class T, class Int>
[[ebb::stands_for("ebb::blas::large_lu")]] int lu_in_loops(T* a, Shape shape, Int* swaps) {
  for (Index k = 0; k < std::min(shape.rows, shape.cols); ++k) eliminate_column(View(a, shape), k, swaps + k);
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

/// Where a solve comes with its factorisation, its adjoint need not go through the factors. It gives false, and changes
/// nothing, where the two must be done apart.
template <class Library, class T, class Int>
bool large_gesv(T* a, Shape of_a, Int* swaps, T* b, Shape of_b) {
  if (large_lu<Library>(a, of_a, swaps) < 0) return false;
  linear::PivotedLu<Library, T>({a, of_a}, swaps).solve({b, of_b});
  return true;
}

template <class... Arguments>
[[ebb::stands_for("ebb::blas::large_gesv", "ebb::blas::large_posv")]] bool solve_apart(Arguments... /*given*/) {
  return false;
}

template <class T>
bool is_any_nonzero(const View<T>& x) {
  if (x.row_major) return is_any_nonzero(x.transposed());
  for (Index j = 0; j < x.cols; ++j)
    if (std::count(&x(0, j), &x(0, j) + x.rows, T(0)) != x.rows) return true;
  return false;
}

// forward:  x = a^-1 b
// tangent:  dx = a^-1 (db - da x)
// reverse:  db = a^-T dx;  da -= db x^T
template <class Library, class T, class Int>
[[derivative_of(large_gesv)]] auto large_gesv_derivative(T* a, Shape of_a, Int* swaps, T* b, Shape of_b) {
  auto f = linear::Operand<T>::updated(a, of_a);
  auto x = linear::Operand<T>::updated(b, of_b);
  const bool is_done = large_gesv<Library>(a, of_a, swaps, b, of_b);
  const linear::PivotedLu<Library, T> lu(f.keep().values(), swaps);
  x.keep();
  const auto differential = [=] {
    if (!is_done) return;
    Library::multiply(T(-1), f.derivatives(), x.values(), x.derivatives());
    lu.solve(x.derivatives());
    lu.push(f.derivatives());
  };
  return with_derivatives(is_done, differential, [=] {
    if (!is_done) return;
    if (is_any_nonzero(f.derivatives())) lu.pull(f.derivatives());
    lu.solve_transposed(x.derivatives());
    Library::multiply(T(-1), x.derivatives(), x.values().transposed(), f.derivatives());
  });
}

template <class Library, class T, class Int>
Index gesv(int order, Index n, Index columns, T* a, Index a_stride, Int* swaps, T* b, Index b_stride) {
  const View x = matrix(b, order, n, columns, b_stride);
  if (n >= kLargeFactorisation && large_gesv<Library>(a, matrix(a, order, n, n, a_stride), swaps, b, x)) {
    for (Index k = 0; k < n; ++k) ++swaps[k];
    return 0;
  }
  const Index info = getrf<Library>(order, n, n, a, a_stride, swaps);
  if (info == 0) return getrs<Library>(order, 'N', n, columns, a, a_stride, swaps, b, b_stride);
  spoil(x, a[(info - 1) * (a_stride + 1)]);
  return info;
}

template <class Library, class T, class Int>
Index getri(int order, Index n, T* a, Index a_stride, const Int* swaps) {
  const View inverse = matrix(a, order, n, n, a_stride);
  if (const Index info = first_zero_pivot(inverse); info != 0) return spoil(inverse, inverse(info - 1, info - 1)), info;
  auto factors = Dense<T>::zeros(inverse);
  copy_elements(inverse, factors.view());
  set_to_identity(inverse);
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
void solve_by_cholesky(Input<T> l, View<T> x) {
  for (const bool is_lower : {true, false})
    linear::Blocks<Library, T>::solve({is_lower}, is_lower ? l : l.transposed(), x);
}

/// As large_gesv().
template <class Library, class T>
bool large_posv(T* a, Shape of_a, T* b, Shape of_b) {
  const View<T> l(a, of_a);
  const auto given = Dense<T>::copy_of(l);
  if (Library::cholesky(l) >= 0) return linear::assign(given.view(), l), false;
  solve_by_cholesky<Library, T>(l, {b, of_b});
  return true;
}

// Likewise, where each element below the diagonal of `a` also stands for its mirror image.
template <class Library, class T>
[[derivative_of(large_posv)]] auto large_posv_derivative(T* a, Shape of_a, T* b, Shape of_b) {
  using Kernels = linear::Cholesky<Library, T>;
  auto l = linear::Operand<T>::updated(a, of_a);
  auto x = linear::Operand<T>::updated(b, of_b);
  const bool is_done = large_posv<Library>(a, of_a, b, of_b);
  l.keep();
  x.keep();
  const auto differential = [=] {
    if (!is_done) return;
    Kernels::multiply(-1, {true}, l.derivatives(), x.values(), x.derivatives());
    Kernels::multiply(-1, {false, true}, l.derivatives().transposed(), x.values(), x.derivatives());
    solve_by_cholesky<Library, T>(l.values(), x.derivatives());
    Kernels::push(l.values(), l.derivatives());
  };
  return with_derivatives(is_done, differential, [=] {
    if (!is_done) return;
    if (is_any_nonzero(l.derivatives())) Kernels::pull(l.values(), l.derivatives());
    solve_by_cholesky<Library, T>(l.values(), x.derivatives());
    Kernels::multiply(-1, x.derivatives(), x.values().transposed(), {true}, l.derivatives());
    Kernels::multiply(-1, x.values(), x.derivatives().transposed(), {true, true}, l.derivatives());
  });
}

template <class Library, class T>
Index posv(int order, char part, Index n, Index columns, T* a, Index a_stride, T* b, Index b_stride) {
  const View x = matrix(b, order, n, columns, b_stride);
  if (n >= kLargeFactorisation && large_posv<Library>(a, as_lower(a, order, part, n, a_stride), b, x)) return 0;
  const Index info = potrf<Library>(order, part, n, a, a_stride);
  if (info == 0) return potrs<Library>(order, part, n, columns, a, a_stride, b, b_stride);
  spoil(x, a[(info - 1) * (a_stride + 1)]);
  return info;
}

/// Replaces the lower triangle l by that of l^-1, or of (l l^T)^-1.
template <class Library, class T>
Index invert_lower(View<T> l, bool is_unit, bool is_factor) {
  if (const Index info = is_unit ? 0 : first_zero_pivot(l); info != 0) return spoil(l, l(info - 1, info - 1)), info;
  auto whole = zeros<T>(l.rows, l.rows);
  set_to_identity(whole.view());
  linear::solve<Library>({true, is_unit}, l, whole.view());
  if (is_factor) linear::solve<Library>({false}, l.transposed(), whole.view());
  copy_part({true, is_unit}, whole.view(), l);
  return 0;
}

template <class Library, class T>
Index trtri(int order, char part, char diagonal, Index n, T* a, Index a_stride) {
  return invert_lower<Library>(as_lower(a, order, part, n, a_stride), diagonal_option(diagonal) == kUnit, false);
}

template <class Library, class T>
Index potri(int order, char part, Index n, T* a, Index a_stride) {
  return invert_lower<Library>(as_lower(a, order, part, n, a_stride), false, true);
}

}  // namespace ebb::blas
