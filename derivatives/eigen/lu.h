// The factorisation inside PartialPivLU, which also serves the inverse and the determinant beyond four rows.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/eigen/pivots.h>
#include <ebb/derivatives/linear/factorisations.h>

namespace ebb::eigen {

/// The first column before the last whose pivot is zero, or else the last.
template <class T>
Index first_zero_pivot(const View<T>& a) {
  Index k = 0;
  while (k + 1 < a.rows && a(k, k) != std::remove_const_t<T>(0)) ++k;
  return k;
}

// From a zero pivot on, the factors have no derivative, but the determinant has. The block that was left to factorise
// is (p r; c l u), where p and c are zero. Its determinant is found without a division, and kept in place of c.
template <class T>
void keep_determinant(const View<T>& a) {
  const Index n = a.rows;
  for (Index j = 1; j < n; ++j)
    for (Index i = j + 1; i < n; ++i) a(i, 0) -= a(i, j) * a(j, 0);
  for (Index j = n - 1; j > 0; --j)
    for (Index i = 0; i < j; ++i) a(i, 0) = a(i, 0) * a(j, j) - a(i, j) * a(j, 0);
  T undefined(0);
  for (Index i = 0; i < n; ++i) undefined += undefined_along_parts(a(i, 0));
  const T determinant = a(0, 0);
  for (Index i = 0; i < n; ++i) a(i, 0) = i == 1 ? determinant : undefined;
}

// Each function notes the row that each step swaps in, and gives the number of swaps.

template <class T, class Row>
[[ebb::stands_for("ebb::eigen::large_lu")]] Row lu_in_loops(T* first, Shape shape, Row* swaps) {
  const View<T> a(first, shape);
  Row count = 0;
  Index zero = a.rows;
  for (Index k = 0; k < a.rows; ++k) {
    const Index p = k + largest_element(a.block(k, k, a.rows - k, 1));
    swaps[k] = static_cast<Row>(p);
    count += p != k ? 1 : 0;
    linear::swap_rows(a, k, p);
    if (zero == a.rows && a(k, k) == T(0)) {
      zero = k;
      continue;
    }
    divide_by_pivot(a, k);
    for (Index j = k + 1; j < a.cols; ++j) {
      const T factor = a(k, j);
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * factor;
    }
  }
  if (zero + 1 < a.rows) keep_determinant(a.block(zero, zero, a.rows - zero, a.rows - zero));
  return count;
}

/// At a zero pivot before the last, it leaves the matrix as it was and gives -1.
template <class T, class Row, bool RowMajor>
Row large_lu(T* a, Shape shape, Row* swaps) {
  const View<T> factors(a, shape);
  const auto given = linear::Dense<T>::copy_of(factors);
  Row count = 0;
  internal::partial_lu_impl<T, RowMajor, Row>::blocked_lu(shape.rows, shape.cols, a,
                                                          RowMajor ? shape.row_stride : shape.col_stride, swaps, count);
  if (first_zero_pivot(factors) + 1 == shape.rows) return count;
  assign(given.view(), factors);
  return -1;
}

template <class T, class Row, bool RowMajor>
[[derivative_of(large_lu)]] auto large_lu_derivative(T* a, Shape shape, Row* swaps) {
  return linear::lu_rule<Engine>(a, shape, swaps, [&] { return large_lu<T, Row, RowMajor>(a, shape, swaps); });
}

template <class X, class Swaps, class Row, IfFloating<typename X::RealScalar> = true>
[[ebb::stands_for("Eigen::internal::partial_lu_inplace")]] void lu(X& x, Swaps& swaps, Row& count) {
  using T = typename X::Scalar;
  const View<T> a = view(x);
  Row* rows = swaps.indices().data();
  if constexpr (kMayFactoriseByRule<X>) {
    count = a.rows >= kLargeFactorisation ? large_lu<T, Row, X::IsRowMajor>(a.data, a, rows) : -1;
    if (count >= 0) return;
  }
  count = lu_in_loops(a.data, a, rows);
}

template <class Factors, IfFloating<typename Factors::RealScalar> = true>
[[ebb::stands_for("Eigen::PartialPivLU::determinant")]] typename Factors::Scalar determinant_of_lu(
    const Factors& factors) {
  const auto a = view(factors.matrixLU());
  typename Factors::Scalar product(static_cast<typename Factors::RealScalar>(Permuted<Factors>::sign(factors)));
  if (a.rows == 0) return product;
  const Index last = first_zero_pivot(a);
  for (Index k = 0; k < last; ++k) product *= a(k, k);
  return product * a(std::min(last + 1, a.rows - 1), last);
}

template <int Target, class T, class Given, class Result, class X, If<Target != Eigen::Architecture::Generic> = true>
[[ebb::stands_for("Eigen::internal::compute_inverse_size4::run")]] void invert_by_cofactors(
    internal::compute_inverse_size4<Target, T, Given, Result>* /*selector*/, const X& x, Result& result) {
  // Eigen's own kernel may be handed one matrix for both.
  const typename X::PlainObject copy(x);
  internal::compute_inverse_size4<Eigen::Architecture::Generic, T, typename X::PlainObject, Result>::run(copy, result);
}

}  // namespace ebb::eigen
