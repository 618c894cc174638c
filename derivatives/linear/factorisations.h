// The rules for a library's Cholesky and LU factorisations. The library is also the engine of their derivatives.
#pragma once

#include <ebb/derivatives/linear/factors.h>
#include <ebb/derivatives/linear/operand.h>

namespace ebb::linear {

// ---- Cholesky, in the lower triangle. Each function gives the first column whose pivot is not positive, or -1. ----

template <class T>
[[ebb::stands_for("ebb::linear::large_cholesky")]] Index cholesky_in_loops(T* first, Shape shape) {
  const View<T> a(first, shape);
  Index failed = -1;
  for (Index j = 0; j < a.rows; ++j) {
    T pivot = a(j, j);
    for (Index k = 0; k < j; ++k) pivot -= a(j, k) * a(j, k);
    if (failed < 0 && pivot <= 0) failed = j;
    if (failed >= 0) continue;
    a(j, j) = pivot = std::sqrt(pivot);
    for (Index i = j + 1; i < a.rows; ++i) {
      T element = a(i, j);
      for (Index k = 0; k < j; ++k) element -= a(i, k) * a(j, k);
      a(i, j) = element / pivot;
    }
  }
  return failed;
}

template <class Library, class T>
Index large_cholesky(T* a, Shape shape) {
  return Library::cholesky(View(a, shape));
}

template <class Library, class T>
[[derivative_of(large_cholesky)]] auto large_cholesky_derivative(T* a, Shape shape) {
  auto l = Operand<T>::updated(a, shape);
  const Index failed = large_cholesky<Library>(a, shape);
  l.keep();
  const auto unless_failed = [=](auto kernel) {
    return [=] {
      if (failed < 0) return kernel(l.values(), l.derivatives());
      for_each_element(shape, [&](Index i, Index j) {
        if (i >= j) l.derivatives()(i, j) = std::numeric_limits<T>::quiet_NaN();
      });
    };
  };
  using Kernels = Cholesky<Library, T>;
  return with_derivatives(failed, unless_failed(Kernels::push), unless_failed(Kernels::pull));
}

// ---- LU, of a square matrix ----

template <class T>
void swap_rows(const View<T>& a, Index first, Index second) {
  if (first != second)
    for (Index j = 0; j < a.cols; ++j) std::swap(a(first, j), a(second, j));
}

/// The derivatives of a factorisation in which step k has swapped in row `swaps[k]`.
template <class Library, class T>
class PivotedLu {
 public:
  template <class Row>
  PivotedLu(Input<T> factors, const Row* swaps) : factors_(factors), swaps_(swaps, swaps + factors.rows) {}

  void push(View<T> tangent) const {
    permute(tangent);
    Lu<Library, T>::push(factors_, tangent);
  }

  void pull(View<T> adjoint) const {
    Lu<Library, T>::pull(factors_, adjoint);
    restore(adjoint);
  }

  void solve(View<T> x) const {
    permute(x);
    for (const bool is_lower : {true, false}) Blocks<Library, T>::solve({is_lower, is_lower}, factors_, x);
  }

  void solve_transposed(View<T> x) const {
    for (const bool is_lower : {true, false})
      Blocks<Library, T>::solve({is_lower, !is_lower}, factors_.transposed(), x);
    restore(x);
  }

 private:
  void permute(View<T> x) const {
    for (Index j = 0; j < x.cols; ++j)
      for (Index k = 0; k < x.rows; ++k) std::swap(x(k, j), x(swaps_[static_cast<std::size_t>(k)], j));
  }

  void restore(View<T> x) const {
    for (Index j = 0; j < x.cols; ++j)
      for (Index k = x.rows; k-- > 0;) std::swap(x(k, j), x(swaps_[static_cast<std::size_t>(k)], j));
  }

  View<const T> factors_;
  std::vector<Index> swaps_;
};

/// What the rule for `factorise` returns. That notes the row that each step swaps in. It gives a negative number if it
/// has left the matrix as it was.
template <class Library, class T, class Row, class Factorise>
auto lu_rule(T* a, Shape shape, Row* swaps, Factorise factorise) {
  auto f = Operand<T>::updated(a, shape);
  const auto result = factorise();
  const PivotedLu<Library, T> lu(f.keep().values(), swaps);
  return with_derivatives(
      result, [=] { result < 0 ? void() : lu.push(f.derivatives()); },
      [=] { result < 0 ? void() : lu.pull(f.derivatives()); });
}

}  // namespace ebb::linear
