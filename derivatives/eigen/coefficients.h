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

#if EIGEN_MAJOR_VERSION >= 5
template <class Loop, class Evaluator>
[[ebb::stands_for("Eigen::internal::inner_product_impl::run")]]
typename Evaluator::Scalar inner_product(Loop* /*loop*/, const Evaluator& terms) {
  typename Evaluator::Scalar sum(0);
  const Index size = terms.size();
  for (Index i = 0; i < size; ++i) sum += terms.coeff(i);
  return sum;
}

template <class Evaluator, class Compare, bool IsLinear, class T, class... Place>
[[ebb::stands_for("Eigen::internal::find_coeff_loop::run")]] void search(
    internal::find_coeff_loop<Evaluator, Compare, IsLinear, true>* /*loop*/, const Evaluator& elements,
    Compare& compare, T& best, Place&... place) {
  internal::find_coeff_loop<Evaluator, Compare, IsLinear, false>::run(elements, compare, best, place...);
}

template <class Visitor, class Evaluator, int Unrolling, bool IsLinear, bool MayStop>
[[ebb::stands_for("Eigen::internal::visitor_impl::run")]] void visit(
    internal::visitor_impl<Visitor, Evaluator, Unrolling, true, IsLinear, MayStop>* /*loop*/, const Evaluator& elements,
    Visitor& visitor) {
  internal::visitor_impl<Visitor, Evaluator, Eigen::Dynamic, false, IsLinear, MayStop>::run(elements, visitor);
}
#endif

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

#if EIGEN_MAJOR_VERSION >= 5
// Likewise for each column or row. Only the divisor can be reached, so an active zero spoils the value too.
template <class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::scalar_replace_zero_with_one_op::operator()")]] T divisor(
    const internal::scalar_replace_zero_with_one_op<T>& /*operation*/, const T& norm) {
  return norm != 0 ? norm : 1 - linear::one_if_active(norm);
}
#endif

// ---- The functions of one scalar that Eigen computes in SIMD registers, or by an approximation of its own ----

template <class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::numext::sqrt")]] T square_root(const T& x) {
  return std::sqrt(x);
}

[[ebb::stands_for("Eigen::internal::generic_fast_tanh_float", "Eigen::internal::ptanh_float")]] inline float
hyperbolic_tangent(const float& x) {
  return std::tanh(x);
}

template <class Operation, class T, IfFloating<T> = true>
[[ebb::stands_for("Eigen::internal::scalar_logistic_op::operator()",
                  "Eigen::internal::scalar_logistic_op_impl::operator()")]] T
logistic(const Operation& /*operation*/, const T& x) {
  const T small = std::exp(x < 0 ? x : -x);
  return (x < 0 ? small : 1) / (1 + small);
}

}  // namespace ebb::eigen
