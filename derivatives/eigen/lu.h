// The factorisation inside PartialPivLU, which also serves the inverse and the determinant beyond four rows.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/eigen/pivots.h>
#include <ebb/derivatives/linear/factors.h>

namespace ebb::eigen {

template <class T>
void swap_rows(const View<T>& a, Index first, Index second) {
  if (first != second)
    for (Index j = 0; j < a.cols; ++j) std::swap(a(first, j), a(second, j));
}

// Each function notes the row that each step swaps in, and gives the number of swaps.

template <class T, class Row>
[[ebb::stands_for("ebb::eigen::large_lu")]] Row lu_in_loops(T* first, Shape shape, Row* swaps) {
  const View<T> a(first, shape);
  Row count = 0;
  for (Index k = 0; k < a.rows; ++k) {
    const Index p = k + largest_element(a.block(k, k, a.rows - k, 1));
    swaps[k] = static_cast<Row>(p);
    count += p != k ? 1 : 0;
    swap_rows(a, k, p);
    divide_by_pivot(a, k);
    for (Index j = k + 1; j < a.cols; ++j) {
      const T factor = a(k, j);
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * factor;
    }
  }
  return count;
}

template <class T, class Row, bool RowMajor>
Row large_lu(T* a, Shape shape, Row* swaps) {
  Row count = 0;
  internal::partial_lu_impl<T, RowMajor, Row>::blocked_lu(shape.rows, shape.cols, a,
                                                          RowMajor ? shape.row_stride : shape.col_stride, swaps, count);
  return count;
}

template <class T, class Row, bool RowMajor>
[[derivative_of(large_lu)]] auto large_lu_derivative(T* a, Shape shape, Row* swaps) {
  auto f = linear::Operand<T>::updated(a, shape);
  const Row count = large_lu<T, Row, RowMajor>(a, shape, swaps);
  f.keep();
  const auto differential = [=] {
    const View<T> d = f.derivatives();
    for (Index j = 0; j < d.cols; ++j)
      for (Index k = 0; k < d.rows; ++k) std::swap(d(k, j), d(swaps[k], j));
    linear::Lu<Engine, T>::push(f.values(), d);
  };
  return with_derivatives(count, differential, [=, rows = std::vector<Row>(swaps, swaps + shape.rows)] {
    const View<T> d = f.derivatives();
    linear::Lu<Engine, T>::pull(f.values(), d);
    for (Index j = 0; j < d.cols; ++j)
      for (Index k = d.rows; k-- > 0;) std::swap(d(k, j), d(rows[static_cast<std::size_t>(k)], j));
  });
}

template <class X, class Swaps, class Row, IfFloating<typename X::RealScalar> = true>
[[ebb::stands_for("Eigen::internal::partial_lu_inplace")]] void lu(X& x, Swaps& swaps, Row& count) {
  using T = typename X::Scalar;
  const View<T> a = view(x);
  Row* rows = swaps.indices().data();
  if constexpr (kMayFactoriseByRule<X>)
    if (a.rows >= kLargeFactorisation) return void(count = large_lu<T, Row, X::IsRowMajor>(a.data, a, rows));
  count = lu_in_loops(a.data, a, rows);
}

template <int Target, class T, class Given, class Result, class X, If<Target != Eigen::Architecture::Generic> = true>
[[ebb::stands_for("Eigen::internal::compute_inverse_size4::run")]] void invert_by_cofactors(
    internal::compute_inverse_size4<Target, T, Given, Result>* /*selector*/, const X& x, Result& result) {
  // Eigen's own kernel may be handed one matrix for both.
  const typename X::PlainObject copy(x);
  internal::compute_inverse_size4<Eigen::Architecture::Generic, T, typename X::PlainObject, Result>::run(copy, result);
}

}  // namespace ebb::eigen
