// The loops through which Eigen evaluates every coefficient-wise expression and reduction, one scalar at a time. Ebb's
// own passes vectorise their derivatives.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

template <class Loop, class Kernel>
[[ebb::stands_for("Eigen::internal::dense_assignment_loop::run")]] void assign(Loop* /*loop*/, Kernel& kernel) {
  constexpr unsigned kTo = Kernel::DstEvaluatorType::Flags;
  constexpr unsigned kFrom = Kernel::SrcEvaluatorType::Flags;
  if constexpr (Kernel::DstEvaluatorType::XprType::SizeAtCompileTime == 0) {
    static_cast<void>(kernel);
  } else if constexpr ((kTo & kFrom & Eigen::LinearAccessBit) != 0 && ((kTo ^ kFrom) & Eigen::RowMajorBit) == 0) {
    const Index size = kernel.size();
    for (Index i = 0; i < size; ++i) kernel.assignCoeff(i);
  } else {
    const Index outers = kernel.outerSize();
    const Index inners = kernel.innerSize();
    for (Index outer = 0; outer < outers; ++outer)
      for (Index inner = 0; inner < inners; ++inner) kernel.assignCoeffByOuterInner(outer, inner);
  }
}

template <class Loop, class Evaluator, class Combine, class X>
[[ebb::stands_for("Eigen::internal::redux_impl::run")]] typename Evaluator::Scalar reduce(Loop* /*loop*/,
                                                                                          const Evaluator& elements,
                                                                                          const Combine& combine,
                                                                                          const X& x) {
  using T = typename Evaluator::Scalar;
  constexpr bool kIsLinear = (Evaluator::Flags & Eigen::LinearAccessBit) != 0;
  // A sum needs no copy of the expression for its first term.
  constexpr bool kIsSum = std::is_same_v<Combine, internal::scalar_sum_op<T, T>> && std::is_floating_point_v<T>;
  const auto element = [&](Index outer, Index inner) -> T {
    if constexpr (kIsLinear)
      return static_cast<void>(outer), elements.coeff(inner);
    else
      return elements.coeffByOuterInner(outer, inner);
  };
  const Index outers = kIsLinear ? 1 : x.outerSize();
  const Index inners = kIsLinear ? x.size() : x.innerSize();
  T result = kIsSum ? T(0) : element(0, 0);
  for (Index outer = 0; outer < outers; ++outer)
    for (Index inner = kIsSum || outer > 0 ? 0 : 1; inner < inners; ++inner)
      result = combine(result, element(outer, inner));
  return result;
}

template <class Selector, class X>
[[ebb::stands_for("Eigen::internal::inplace_transpose_selector::run")]] void transpose(Selector* /*selector*/, X& x) {
  x = x.transpose().eval();
}

template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::MatrixBase::stableNorm", "Eigen::MatrixBase::blueNorm", "Eigen::MatrixBase::hypotNorm")]]
typename X::Scalar
norm(const Eigen::MatrixBase<X>& x) {
  const Stored<X> stored(x.derived());
  return linear::scaled_norm<typename X::Scalar>(view(stored));
}

// Eigen leaves a vector of zeros as it is, though no direction is near another there.
template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::MatrixBase::normalize")]] void normalise(Eigen::MatrixBase<X>& x) {
  const auto square = x.squaredNorm();
  if (square > 0)
    x /= std::sqrt(square);
  else
    x.array() += undefined_along(x.derived());
}

template <class X, IfReal<X> = true>
[[ebb::stands_for("Eigen::MatrixBase::normalized")]] typename X::PlainObject normalised(const Eigen::MatrixBase<X>& x) {
  typename X::PlainObject unit(x);
  normalise(unit);
  return unit;
}

// ---- The functions of one scalar that Eigen computes in SIMD registers, or by an approximation of its own ----

template <class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::numext::sqrt")]] T square_root(const T& x) {
  return std::sqrt(x);
}

[[ebb::stands_for("Eigen::internal::generic_fast_tanh_float")]] inline float hyperbolic_tangent(const float& x) {
  return std::tanh(x);
}

template <class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::scalar_logistic_op::operator()")]] T logistic(
    const internal::scalar_logistic_op<T>& /*operation*/, const T& x) {
  const T small = std::exp(x < 0 ? x : -x);
  return (x < 0 ? small : 1) / (1 + small);
}

}  // namespace ebb::eigen
