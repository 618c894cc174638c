// Eigen's Householder reflections, in the convention of linear/reflections.h.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/linear/reflections.h>

namespace ebb::eigen {

template <class X, class Essential, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::MatrixBase::makeHouseholder")]] void make_reflection(const Eigen::MatrixBase<X>& x,
                                                                               Essential& essential, T& tau, T& beta) {
  const auto element = [&](Index i) -> T { return x.coeff(i); };
  linear::make_reflection(x.size(), element, [&](Index i, T value) { essential.coeffRef(i) = value; }, tau, beta);
}

template <class Essential, class T>
void reflect_by(const Essential& essential, T tau, bool transposed, const View<T>& x) {
  const Stored<Essential> stored(essential);
  const View<const T> v = view(stored);
  linear::reflect(Essential::RowsAtCompileTime == 1 ? v.transposed() : v, tau, transposed, x);
}

template <class X, class Essential, class T, IfFloating<T> = true, If<kIsInMemory<X>> = true>
[[ebb::stands_for("Eigen::MatrixBase::applyHouseholderOnTheLeft")]] void reflect_columns(Eigen::MatrixBase<X>& x,
                                                                                         const Essential& essential,
                                                                                         const T& tau,
                                                                                         T* /*workspace*/) {
  reflect_by(essential, tau, false, view(x.derived()));
}

template <class X, class Essential, class T, IfFloating<T> = true, If<kIsInMemory<X>> = true>
[[ebb::stands_for("Eigen::MatrixBase::applyHouseholderOnTheRight")]] void reflect_rows(Eigen::MatrixBase<X>& x,
                                                                                       const Essential& essential,
                                                                                       const T& tau, T* /*workspace*/) {
  reflect_by(essential, tau, false, view(x.derived()).transposed());
}

/// Reaches the protected members of a sequence of reflections, Q.
template <class Sequence>
struct Reflections : Sequence {
  explicit Reflections(const Sequence& q) : Sequence(q) {}

  /// x = Q x, or x = Q^T x.
  template <class T>
  void apply(bool transposed, const View<T>& x) const {
    const bool in_order = this->m_reverse != transposed;
    for (Index step = 0; step < this->length(); ++step) {
      const Index k = in_order ? step : this->length() - 1 - step;
      const Index rows = this->rows() - this->shift() - k;
      reflect_by(this->essentialVector(k), this->m_coeffs.coeff(k), !in_order, x.block(x.rows - rows, 0, rows, x.cols));
    }
  }
};

template <class Sequence, class X, class Workspace, IfReal<X> = true, If<kIsInMemory<X>> = true>
[[ebb::stands_for("Eigen::HouseholderSequence::applyThisOnTheLeft")]] void apply_on_left(const Sequence& q, X& x,
                                                                                         Workspace& /*workspace*/,
                                                                                         bool /*is_identity*/) {
  Reflections(q).apply(false, view(x));
}

template <class Sequence, class X, class Workspace, IfReal<X> = true, If<kIsInMemory<X>> = true>
[[ebb::stands_for("Eigen::HouseholderSequence::applyThisOnTheRight")]] void apply_on_right(const Sequence& q, X& x,
                                                                                           Workspace& /*workspace*/) {
  Reflections(q).apply(true, view(x).transposed());
}

template <class Sequence, class X, class Workspace, IfReal<X> = true>
[[ebb::stands_for("Eigen::HouseholderSequence::evalTo")]] void evaluate(const Sequence& q, X& x,
                                                                        Workspace& /*workspace*/) {
  typename X::PlainObject whole = X::PlainObject::Identity(q.rows(), q.rows());
  Reflections(q).apply(false, view(whole));
  x = whole;
}

}  // namespace ebb::eigen
