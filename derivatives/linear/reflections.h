// Householder reflections, of which the QR factorisations are made.
//
// Where a column is already zero below its first element, Eigen and LAPACK do nothing and note tau = 0. Right beside
// that point they reflect, so their path says nothing of the derivative. Here tau = 0 stands for the rotation S H,
// where H is the reflection and S changes the sign of the first row. That is the identity at the point, so all values
// are theirs, and it is smooth, so a solve has its true derivative.
#pragma once

#include <ebb/derivatives/linear/loops.h>

namespace ebb::linear {

/// The reflection that takes a column to beta e1. `x(i)` reads the column, and `set(i, value)` writes v, which may take
/// the place of all but its first element.
template <class T, class Column, class Set>
void make_reflection(Index size, Column x, Set set, T& tau, T& beta) {
  const T first = x(0);
  T tail = 0;
  for (Index i = 1; i < size; ++i) tail += x(i) * x(i);
  const bool rotates = tail <= std::numeric_limits<T>::min();
  if (size == 1 || (rotates && first * first == 0)) {
    tau = 0;
    beta = first;
    for (Index i = 1; i < size; ++i) beta += undefined_along(x(i));
    for (Index i = 1; i < size; ++i) set(i - 1, T(0));
    return;
  }
  const T norm = first >= 0 ? std::sqrt(first * first + tail) : -std::sqrt(first * first + tail);
  for (Index i = 1; i < size; ++i) set(i - 1, x(i) / (first + norm));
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

}  // namespace ebb::linear
