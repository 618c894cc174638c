// Eigen drops the zeros of a matrix that it makes sparse, and would drop their derivatives with them. So an active
// matrix keeps its zeros. A threshold above zero is a decision like any other.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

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
