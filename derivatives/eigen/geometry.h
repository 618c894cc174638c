// Quaternions, rotations and transforms: their SIMD kernels, and the points at which Eigen takes another path.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/detail/errors.h>

namespace ebb::eigen {

inline constexpr int kGeneric = Eigen::Architecture::Generic;

template <int Target, class A, class B, class T, If<Target != kGeneric> = true>
[[ebb::stands_for("Eigen::internal::quat_product::run")]] Eigen::Quaternion<T> quaternion_product(
    internal::quat_product<Target, A, B, T>* /*selector*/, const Eigen::QuaternionBase<A>& a,
    const Eigen::QuaternionBase<B>& b) {
  return internal::quat_product<kGeneric, A, B, T>::run(a, b);
}

template <int Target, class Q, class T, If<Target != kGeneric> = true>
[[ebb::stands_for("Eigen::internal::quat_conj::run")]] Eigen::Quaternion<T> conjugate(
    internal::quat_conj<Target, Q, T>* /*selector*/, const Eigen::QuaternionBase<Q>& q) {
  return internal::quat_conj<kGeneric, Q, T>::run(q);
}

template <int Target, class A, class B, class T>
[[ebb::stands_for("Eigen::internal::cross3_impl::run")]] auto cross_product(
    internal::cross3_impl<Target, A, B, T, true>* /*selector*/, const A& a, const B& b) {
  return internal::cross3_impl<Target, A, B, T, false>::run(a, b);
}

// With no rotation, Eigen gives constants for the angle and the axis. Neither has a derivative, but their product has:
// it is 2 vec / w. So the angle becomes a constant too small to matter, and the axis carries the product over that.
// This holds only to first order, and the second derivative is NaN.
template <class T, class Q>
[[ebb::stands_for("Eigen::AngleAxis::operator=")]] auto& to_angle_and_axis(Eigen::AngleAxis<T>& turn,
                                                                           const Eigen::QuaternionBase<Q>& q) {
  constexpr T kTiny = std::numeric_limits<T>::epsilon() * std::numeric_limits<T>::epsilon();
  turn = q;
  if (turn.angle() == 0) {
    const T undefined = undefined_along(q.vec());
    turn.angle() = kTiny + undefined * q.vec().sum();
    for (Index i = 0; i < 3; ++i) turn.axis()(i) += q.w() != 0 ? q.vec()(i) / q.w() * (2 / kTiny) : undefined;
  }
  return turn;
}

/// sin(t angle) / sin(angle), where the angle is small and `versine` is 1 - cos(angle), by its hypergeometric series.
template <class T>
T ratio_of_sines(T t, T versine) {
  T sum = 1;
  for (int k = 6; k > 0; --k) sum = 1 + sum * (T(k * k) - t * t) / T(k * (2 * k + 1)) * versine;
  return t * sum;
}

// Between equal ends Eigen draws a straight line, and just beside them the derivative of its arc cosine has no digits.
template <class A, class B, class T>
[[ebb::stands_for("Eigen::QuaternionBase::slerp")]] Eigen::Quaternion<T> slerp(const Eigen::QuaternionBase<A>& from,
                                                                               const T& t,
                                                                               const Eigen::QuaternionBase<B>& to) {
  const T cosine = from.dot(to);
  const T versine = 1 - std::abs(cosine);
  if (versine < -16 * std::numeric_limits<T>::epsilon() || versine * (1 + t * t) > T(0.002)) return from.slerp(t, to);
  const T share = ratio_of_sines(t, versine);
  return Eigen::Quaternion<T>(ratio_of_sines(1 - t, versine) * from.coeffs() +
                              (cosine < 0 ? -share : share) * to.coeffs());
}

// AngleAxis(w.norm(), w.normalized()) has an axis of zero where w is. Both factors of each term are then zero, which
// would pass for a derivative of zero.
template <class T>
T undefined_without_axis(const Eigen::AngleAxis<T>& turn) {
  const auto& axis = turn.axis();
  return axis.x() == 0 && axis.y() == 0 && axis.z() == 0 ? undefined_along(axis) : T(0);
}

template <class T>
[[ebb::stands_for("Eigen::AngleAxis::toRotationMatrix")]] Eigen::Matrix<T, 3, 3> to_matrix(
    const Eigen::AngleAxis<T>& turn) {
  return turn.toRotationMatrix().array() + undefined_without_axis(turn);
}

template <class Q, class T>
[[ebb::stands_for("Eigen::QuaternionBase::operator=")]] Q& to_quaternion(Eigen::QuaternionBase<Q>& q,
                                                                         const Eigen::AngleAxis<T>& turn) {
  q = turn;
  q.vec().array() += undefined_without_axis(turn);
  return q.derived();
}

template <class T>
[[no_derivative]] Eigen::Quaternion<T> half_turn(const Eigen::Matrix<T, 3, 1>& from, const Eigen::Matrix<T, 3, 1>& to) {
  return Eigen::Quaternion<T>::FromTwoVectors(from, to);
}

// Between opposite vectors, Eigen chooses an axis by an SVD.
template <class Q, class A, class B>
[[ebb::stands_for("Eigen::QuaternionBase::setFromTwoVectors")]] Q& shortest_turn(Eigen::QuaternionBase<Q>& q,
                                                                                 const Eigen::MatrixBase<A>& a,
                                                                                 const Eigen::MatrixBase<B>& b) {
  using T = typename Q::Scalar;
  using Vector = Eigen::Matrix<T, 3, 1>;
  const Vector from = a.normalized();
  const Vector to = b.normalized();
  const T cosine = from.dot(to);
  if (cosine < Eigen::NumTraits<T>::dummy_precision() - 1) {
    q.coeffs() =
        half_turn<T>(Vector(from), Vector(to)).coeffs().array() + (undefined_along(from) + undefined_along(to));
  } else {
    const T length = std::sqrt(2 * (1 + cosine));
    q.vec() = from.cross(to) / length;
    q.w() = length / 2;
  }
  return q.derived();
}

// The SVD of a rotation has no derivative, as its singular values are all one. Newton's iteration for the same polar
// factor has, and each step after the value has converged doubles the order of derivatives that is exact.
template <class T, int Size>
Eigen::Matrix<T, Size, Size> nearest_rotation(Eigen::Matrix<T, Size, Size> r) {
  if (!(r.determinant() > 0))
    throw detail::DomainError("ebb: cannot differentiate the rotation of a transform that mirrors or flattens");
  for (int step = 0, more = 3; step < 200 && more > 0; ++step) {
    const Eigen::Matrix<T, Size, Size> change = (r.inverse().transpose() - r) / 2;
    r += change;
    if (change.squaredNorm() <= Eigen::NumTraits<T>::epsilon()) --more;
  }
  return r;
}

template <class T, int Size, int Mode, int Options, class Rotation, class Scaling>
[[ebb::stands_for("Eigen::Transform::computeRotationScaling")]] void rotation_and_scaling(
    const Eigen::Transform<T, Size, Mode, Options>& transform, Rotation* rotation, Scaling* scaling) {
  const auto nearest = nearest_rotation<T, Size>(transform.linear());
  if (rotation != nullptr) *rotation = nearest;
  if (scaling != nullptr) *scaling = nearest.transpose() * transform.linear();
}

template <class T, int Size, int Mode, int Options, class Scaling, class Rotation>
[[ebb::stands_for("Eigen::Transform::computeScalingRotation")]] void scaling_and_rotation(
    const Eigen::Transform<T, Size, Mode, Options>& transform, Scaling* scaling, Rotation* rotation) {
  const auto nearest = nearest_rotation<T, Size>(transform.linear());
  if (rotation != nullptr) *rotation = nearest;
  if (scaling != nullptr) *scaling = transform.linear() * nearest.transpose();
}

}  // namespace ebb::eigen
