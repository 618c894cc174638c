// Plane rotations, without Eigen's short cuts for an angle of zero.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

template <class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::JacobiRotation::makeGivens")]] void make_rotation(Eigen::JacobiRotation<T>& rotation,
                                                                            const T& p, const T& q, T* length) {
  const T r = std::hypot(p, q);
  const T undefined = r == 0 ? linear::undefined_along(p) + linear::undefined_along(q) : T(0);
  rotation = r == 0 ? Eigen::JacobiRotation<T>(1 + undefined, undefined) : Eigen::JacobiRotation<T>(p / r, -q / r);
  if (length != nullptr) *length = r;
}

template <class X, class Y, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::apply_rotation_in_the_plane")]] void rotate(
    Eigen::DenseBase<X>& x, Eigen::DenseBase<Y>& y, const Eigen::JacobiRotation<T>& rotation) {
  eigen_assert(x.size() == y.size());
  const T c = rotation.c();
  const T s = rotation.s();
  for (Index i = 0; i < x.size(); ++i) {
    const auto first = x.derived().coeff(i);
    const auto second = y.derived().coeff(i);
    x.derived().coeffRef(i) = c * first + s * second;
    y.derived().coeffRef(i) = c * second - s * first;
  }
}

}  // namespace ebb::eigen
