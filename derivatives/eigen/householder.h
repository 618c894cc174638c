// Householder reflections, of which the QR factorisations are made.
//
// Where a column is already zero below its first element, Eigen does nothing and notes tau = 0. Right beside that
// point it reflects, so its path says nothing of the derivative. Here tau = 0 stands for the rotation S H, where H is
// the reflection and S changes the sign of the first row. That is the identity at the point, so all values are
// Eigen's, and it is smooth, so a solve has its true derivative.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

template <class X, class Essential, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::MatrixBase::makeHouseholder")]] void make_reflection(const Eigen::MatrixBase<X>& x,
                                                                               Essential& essential, T& tau, T& beta) {
  const Index size = x.size();
  const T first = x.coeff(0);
  T tail = 0;
  for (Index i = 1; i < size; ++i) tail += x.coeff(i) * x.coeff(i);
  const bool rotates = tail <= std::numeric_limits<T>::min();
  if (size == 1 || (rotates && first * first == 0)) {
    tau = 0;
    beta = first;
    for (Index i = 1; i < size; ++i) beta += linear::undefined_along(x.coeff(i));
    essential.setZero();
    return;
  }
  const T norm = first >= 0 ? std::sqrt(first * first + tail) : -std::sqrt(first * first + tail);
  for (Index i = 1; i < size; ++i) essential.coeffRef(i - 1) = x.coeff(i) / (first + norm);
  tau = rotates ? T(0) : (norm + first) / norm;
  beta = rotates ? norm : -norm;
}

/// x = H x, where H = 1 - tau (1, v) (1, v)^T; or that of the rotation, or of its transpose.
template <class T>
void reflect(Input<T> v, T tau, bool transposed, const View<T>& x) {
  const bool rotates = without_derivative(tau) == 0;
  if (rotates) {
    T square = 1;
    for (Index i = 0; i < v.rows; ++i) square += v(i) * v(i);
    tau = 2 / square;
  }
  for (Index j = 0; j < x.cols; ++j) {
    const T first = rotates && transposed ? -x(0, j) : x(0, j);
    T along = first;
    for (Index i = 0; i < v.rows; ++i) along += v(i) * x(i + 1, j);
    along *= tau;
    x(0, j) = rotates && !transposed ? along - first : first - along;
    for (Index i = 0; i < v.rows; ++i) x(i + 1, j) -= along * v(i);
  }
}

template <class Essential, class T>
void reflect_by(const Essential& essential, T tau, bool transposed, const View<T>& x) {
  const Stored<Essential> stored(essential);
  const View<const T> v = view(stored);
  reflect(Essential::RowsAtCompileTime == 1 ? v.transposed() : v, tau, transposed, x);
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
