// The factorisations inside LLT and LDLT. Their solves are triangular ones with the factors, and need nothing more.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/eigen/pivots.h>
#include <ebb/derivatives/linear/factorisations.h>

namespace ebb::eigen {

// ---- LLT. Each function gives the first column whose pivot is not positive, or -1. ----

template <bool RowMajor>
struct CholeskyEngine : Engine {
  template <class T>
  static Index cholesky(View<T> a) {
    auto matrix = map<RowMajor>(a);
    return internal::llt_inplace<T, Eigen::Lower>::blocked(matrix);
  }
};

template <class T, class X, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::llt_inplace::blocked")]] Index cholesky(
    internal::llt_inplace<T, Eigen::Lower>* /*selector*/, X& x) {
  const View<T> a = view(x);
  if constexpr (kMayFactoriseByRule<X>)
    if (a.rows >= kLargeFactorisation) return linear::large_cholesky<CholeskyEngine<X::IsRowMajor>>(a.data, a);
  return linear::cholesky_in_loops(a.data, a);
}

// ---- LDLT, of a matrix whose diagonal is in order. Each function gives false if it needed a pivot that is zero. ----

template <class T>
[[ebb::stands_for("ebb::eigen::large_ldl")]] bool ldl_in_loops(T* first, Shape shape) {
  const View<T> a(first, shape);
  bool has_zero = false;
  bool is_valid = true;
  for (Index j = 0; j < a.rows; ++j) {
    for (Index i = j; i < a.rows; ++i) {
      T element = a(i, j);
      for (Index k = 0; k < j; ++k) element -= a(i, k) * a(k, k) * a(j, k);
      a(i, j) = element;
    }
    if (a(j, j) != 0) {
      is_valid = is_valid && !has_zero;
    } else {
      has_zero = true;
      for (Index i = j + 1; i < a.rows; ++i) is_valid = is_valid && a(i, j) == 0;
    }
    divide_by_pivot(a, j);
  }
  return is_valid;
}

template <class T, bool RowMajor>
bool large_ldl(T* a, Shape shape) {
  auto matrix = map<RowMajor>(View(a, shape));
  Eigen::Transpositions<Eigen::Dynamic> none(shape.rows);
  Eigen::Matrix<T, Eigen::Dynamic, 1> workspace(shape.rows);
  internal::SignMatrix sign = internal::ZeroSign;
  return internal::ldlt_inplace<Eigen::Lower>::unblocked(matrix, none, workspace, sign);
}

template <class T, bool RowMajor>
[[derivative_of(large_ldl)]] auto large_ldl_derivative(T* a, Shape shape) {
  auto f = linear::Operand<T>::updated(a, shape);
  const bool is_valid = large_ldl<T, RowMajor>(a, shape);
  f.keep();
  return with_derivatives(
      is_valid, [=] { linear::Ldl<Engine, T>::push(f.values(), f.derivatives()); },
      [=] { linear::Ldl<Engine, T>::pull(f.values(), f.derivatives()); });
}

// Eigen chooses its pivots from the diagonal as it was given, so the matrix can be put in order first.
template <class T, class Swaps>
void sort_by_diagonal(const View<T>& a, Swaps& swaps) {
  for (Index k = 0; k < a.rows; ++k) {
    const Index p = k + largest_element(View(&a(k, k), Shape::by_rows(a.rows - k, 1, a.row_stride + a.col_stride)));
    swaps.coeffRef(k) = static_cast<typename Swaps::StorageIndex>(p);
    if (p == k) continue;
    std::swap(a(k, k), a(p, p));
    for (Index j = 0; j < k; ++j) std::swap(a(k, j), a(p, j));
    for (Index j = k + 1; j < p; ++j) std::swap(a(j, k), a(p, j));
    for (Index i = p + 1; i < a.rows; ++i) std::swap(a(i, k), a(i, p));
  }
}

template <int Part, class X, class Swaps, class Workspace, IfReal<X> = true>
[[ebb::stands_for("Eigen::internal::ldlt_inplace::unblocked")]] bool ldl(internal::ldlt_inplace<Part>* /*selector*/,
                                                                         X& x, Swaps& swaps, Workspace& /*workspace*/,
                                                                         internal::SignMatrix& sign) {
  using T = typename X::Scalar;
  constexpr bool kIsUpper = Part == Eigen::Upper;
  const View<T> a = kIsUpper ? view(x).transposed() : view(x);
  sort_by_diagonal(a, swaps);
  const bool is_valid = [&] {
    if constexpr (kMayFactoriseByRule<X>)
      if (a.rows >= kLargeFactorisation) return large_ldl<T, bool{X::IsRowMajor} != kIsUpper>(a.data, a);
    return ldl_in_loops(a.data, a);
  }();
  bool has_positive = false;
  bool has_negative = false;
  for (Index k = 0; k < a.rows; ++k) {
    has_positive |= a(k, k) > 0;
    has_negative |= a(k, k) < 0;
  }
  if (has_positive)
    sign = has_negative ? internal::Indefinite : internal::PositiveSemiDef;
  else
    sign = has_negative ? internal::NegativeSemiDef : internal::ZeroSign;
  return is_valid;
}

}  // namespace ebb::eigen
