// The places where Eigen's sparse matrices pass over a zero, and would lose its derivative.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

template <class Lhs, class Rhs, int Mode, int Part, int Order, class A, class B>
[[ebb::stands_for("Eigen::internal::sparse_solve_triangular_selector::run")]] void solve_sparse_triangle(
    internal::sparse_solve_triangular_selector<Lhs, Rhs, Mode, Part, Order>* /*selector*/, const A& a, B& b) {
  using Iterator = typename internal::evaluator<A>::InnerIterator;
  constexpr bool kByRows = Order == Eigen::RowMajor;
  const internal::evaluator<A> elements(a);
  const Index n = a.rows();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index step = 0; step < n; ++step) {
      const Index k = Part == Eigen::Lower ? step : n - 1 - step;
      const auto is_known = [&](Index i) { return Part == Eigen::Lower ? i < k : i > k; };
      typename B::Scalar x = b.coeff(k, j);
      typename A::Scalar pivot(0);
      for (Iterator it(elements, k); it; ++it) {
        if (it.index() == k) pivot = it.value();
        if (kByRows && is_known(it.index())) x -= it.value() * b.coeff(it.index(), j);
      }
      if constexpr ((Mode & Eigen::UnitDiag) == 0) x /= pivot;
      b.coeffRef(k, j) = x;
      for (Iterator it(elements, k); !kByRows && it; ++it)
        if (it.index() != k && !is_known(it.index())) b.coeffRef(it.index(), j) -= it.value() * x;
    }
  }
}

// ---- An active matrix keeps its zeros when it is made sparse. A threshold is a decision like any other. ----

// Eigen drops x if |x| <= |reference| epsilon, which a negative epsilon prevents.
template <class X, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::MatrixBase::sparseView")]] Eigen::SparseView<X> sparse_view(const Eigen::MatrixBase<X>& x,
                                                                                      const T& reference,
                                                                                      const T& epsilon) {
  if (reference != 0) return Eigen::SparseView<X>(x.derived(), reference, epsilon);
  return Eigen::SparseView<X>(x.derived(), 1, -linear::one_if_active(x.sum()));
}

/// Reaches the view that an iterator walks.
template <class Iterator>
struct Walk : Iterator {
  template <class Evaluator>
  struct Of : Evaluator {
    static auto epsilon(const Evaluator& evaluator) { return static_cast<const Of&>(evaluator).m_view.epsilon(); }
  };

  template <class Self = Walk, class Evaluator = std::decay_t<decltype(std::declval<Self>().m_sve)>>
  static auto epsilon(const Iterator& iterator) {
    return Of<Evaluator>::epsilon(static_cast<const Self&>(iterator).m_sve);
  }
};

// A value is active only if it leads to a result, so the view's epsilon must lead to its elements.
template <class Iterator, class T = decltype(Walk<Iterator>::epsilon(std::declval<Iterator>())), IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::unary_evaluator::InnerIterator::value")]] T viewed_value(const Iterator& iterator) {
  return iterator.value() + 0 * Walk<Iterator>::epsilon(iterator);
}

template <class T, int Options, class Position, IfFloating<T> = true>
[[ebb::stands_for("Eigen::SparseMatrix::prune")]] void prune(Eigen::SparseMatrix<T, Options, Position>& x,
                                                             const T& reference, const T& epsilon) {
  x.makeCompressed();
  if (x.nonZeros() == 0) return;
  const T keeps_zeros = linear::one_if_active(x.valuePtr()[0]);
  x.valuePtr()[0] += 0 * keeps_zeros;
  if (reference != 0 || keeps_zeros == 0) x.prune(reference, epsilon);
}

}  // namespace ebb::eigen
