// The factorisations inside HouseholderQR and ColPivHouseholderQR.
#pragma once

#include <ebb/derivatives/eigen/householder.h>
#include <ebb/derivatives/eigen/pivots.h>
#include <ebb/derivatives/eigen/qr_steps.h>

#include <numeric>

namespace ebb::eigen {

// Each function notes which column has gone to each place, if it pivots, and then gives the number of pivots that are
// not zero.

template <class Matrix, class T>
Index pivoted_qr(Matrix a, T* taus, int* order) {
  const Eigen::ColPivHouseholderQR<Matrix> qr(a);
  std::copy_n(qr.hCoeffs().data(), qr.hCoeffs().size(), taus);
  std::copy_n(qr.colsPermutation().indices().data(), a.cols(), order);
  return qr.nonzeroPivots();
}

// Eigen's blocked forms know only true reflections. With a stride that is not known, none of the stand-ins below fits.
template <class T, bool RowMajor, bool Pivots>
[[ebb::stands_for("ebb::eigen::large_qr")]] Index qr_in_loops(T* first, Shape shape, T* taus, int* order,
                                                              std::bool_constant<RowMajor> /*by_rows*/,
                                                              std::bool_constant<Pivots> /*pivots*/) {
  auto a = map<RowMajor>(View(first, shape));
  if constexpr (Pivots) {
    return pivoted_qr(Eigen::Ref<typename decltype(a)::PlainObject, 0, Eigen::Stride<-1, -1>>(a), taus, order);
  } else {
    Eigen::Map<typename QrSteps<T>::Vector> coefficients(taus, a.diagonalSize());
    internal::householder_qr_inplace_unblocked(a, coefficients);
    return 0;
  }
}

template <class T, bool RowMajor, bool Pivots>
Index large_qr(T* first, Shape shape, T* taus, int* order, std::bool_constant<RowMajor> /*by_rows*/,
               std::bool_constant<Pivots> /*pivots*/) {
  auto a = map<RowMajor>(View(first, shape));
  Eigen::Ref<typename decltype(a)::PlainObject> matrix(a);
  if constexpr (Pivots) {
    return pivoted_qr(matrix, taus, order);
  } else {
    const Eigen::HouseholderQR<decltype(matrix)> qr(matrix);
    std::copy_n(qr.hCoeffs().data(), a.diagonalSize(), taus);
    return 0;
  }
}

template <class T, bool RowMajor, bool Pivots>
[[derivative_of(large_qr)]] auto large_qr_derivative(T* first, Shape shape, T* taus, int* order,
                                                     std::bool_constant<RowMajor> by_rows,
                                                     std::bool_constant<Pivots> pivots) {
  using Matrix = typename QrSteps<T>::Matrix;
  const Index size = std::min(shape.rows, shape.cols);
  const auto f = linear::Operand<T>::updated(first, shape);
  const Shadow<T> dtaus = writes(taus, size);
  const auto a = map<RowMajor>(f.values());
  const Matrix given = detail::Declarations::sweep().is_forward() ? Matrix(a) : Matrix();
  const Index rank = large_qr(first, shape, taus, order, by_rows, pivots);
  std::vector<int> columns(static_cast<std::size_t>(shape.cols));
  std::iota(columns.begin(), columns.end(), 0);
  if (Pivots) std::copy_n(order, shape.cols, columns.begin());
  const auto steps = std::make_shared<QrSteps<T>>(a, Eigen::Map<typename QrSteps<T>::Vector>(taus, size));
  const auto rows = Eigen::seqN(0, shape.rows);
  const auto differential = [=] {
    auto tangent = map<RowMajor>(f.derivatives());
    Matrix d = tangent(rows, columns);
    steps->push(given(rows, columns), d, dtaus.data());
    tangent = d;
  };
  return with_derivatives(rank, differential, [=, steps = steps] {
    auto adjoint = map<RowMajor>(f.derivatives());
    Matrix d = adjoint;
    steps->pull(d, dtaus.data());
    adjoint(rows, columns) = d;
  });
}

template <bool Pivots, class X, class T>
Index factorise(X& x, T* taus, int* order) {
  const View<T> a = view(x);
  const std::bool_constant<X::IsRowMajor> by_rows;
  const std::bool_constant<Pivots> pivots;
  if (std::min(a.rows, a.cols) >= kLargeFactorisation) return large_qr(a.data, a, taus, order, by_rows, pivots);
  return qr_in_loops(a.data, a, taus, order, by_rows, pivots);
}

template <class Selector, class X, class Taus, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::householder_qr_inplace_blocked::run")]] void plain_qr(Selector* /*selector*/, X& x,
                                                                                          Taus& taus, Index /*block*/,
                                                                                          T* workspace) {
  if constexpr (kMayFactoriseByRule<X>)
    factorise<false>(x, taus.data(), nullptr);
  else
    internal::householder_qr_inplace_unblocked(x, taus, workspace);
}

/// Reaches the factorisation's protected members.
template <class X>
struct Pivoting : Eigen::ColPivHouseholderQR<X> {
  static void run(Eigen::ColPivHouseholderQR<X>& qr) {
    X& a = qr.*&Pivoting::m_qr;
    auto& taus = qr.*&Pivoting::m_hCoeffs;
    auto& order = (qr.*&Pivoting::m_colsPermutation).indices();
    taus.resize(a.diagonalSize());
    order.resize(a.cols());
    qr.*& Pivoting::m_nonzero_pivots = factorise<true>(a, taus.data(), order.data());
    qr.*& Pivoting::m_maxpivot = a.size() > 0 ? a.diagonal().cwiseAbs().maxCoeff() : 0;
#if EIGEN_MAJOR_VERSION >= 5
    qr.*& Pivoting::m_det_p = (qr.*&Pivoting::m_colsPermutation).determinant();
#endif
    qr.*& Pivoting::m_isInitialized = true;
  }
};

template <class X, If<kMayFactoriseByRule<X>> = true>
[[ebb::stands_for("Eigen::ColPivHouseholderQR::computeInPlace")]] void qr_with_pivots(
    Eigen::ColPivHouseholderQR<X>& qr) {
  Pivoting<X>::run(qr);
}

// Eigen 5 gives a constant for a singular matrix.
template <class QR, IfFloating<typename QR::Scalar> = true>
[[ebb::stands_for("Eigen::ColPivHouseholderQR::determinant", "Eigen::FullPivHouseholderQR::determinant")]]
typename QR::Scalar
determinant(const QR& qr) {
  auto product = qr.matrixQR().diagonal().prod() * static_cast<typename QR::Scalar>(Permuted<QR>::sign(qr));
  for (Index k = 0; k < qr.hCoeffs().size(); ++k) product = qr.hCoeffs()(k) != 0 ? -product : product;
  return qr.isInjective() ? product : product - without_derivative(product);
}

}  // namespace ebb::eigen
