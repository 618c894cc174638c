// The derivatives of sum, min and max over axes. None keeps its input.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/layout.h>
#include <ebb/tensor/reductions.h>

#include <utility>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::sum)]] auto sum_derivative(const Tensor<T>& x, const Axes& axes, KeepDims keep) {
  Tensor<T> y = sum(x, axes, keep);
  const Shape kept = ebb::detail::reduced_shape("sum", x.shape(), axes, keep_dims);
  auto pullback = [input = x.shape(), kept, output = y.shape()](const Tensor<T>& v) {
    ebb::detail::check_cotangent("sum", v.shape(), output);
    return ebb::detail::broadcast_to(reshape(v, kept), input);
  };
  return with_derivatives(std::move(y), [axes, keep](const Tensor<T>& dx) { return sum(dx, axes, keep); }, pullback);
}

// dx = v / (the number of ties) where x equals the result, and 0 elsewhere
template <class T>
auto extreme_with_derivatives(const char* operation, ebb::detail::Fold fold, const Tensor<T>& x, const Axes& axes,
                              KeepDims keep) {
  ebb::detail::Ties<T> ties;
  Tensor<T> y = ebb::detail::reduce_with_ties(fold, x, axes, keep, ties);
  auto differential = [ties, axes, keep](const Tensor<T>& dx) {
    Tensor<T> shares = ebb::detail::spread_over_ties(full<T>(ties.counts.shape(), 1), ties.record, dx.shape(), axes);
    return ebb::detail::chain_divide(sum(ebb::detail::chain_multiply(std::move(shares), dx), axes, keep), ties.counts);
  };
  return with_derivatives(std::move(y), std::move(differential),
                          [operation, ties = std::move(ties), input = x.shape(), axes](Tensor<T> v) {
                            ebb::detail::check_cotangent(operation, v.shape(), ties.counts.shape());
                            return ebb::detail::spread_over_ties(ebb::detail::chain_divide(std::move(v), ties.counts),
                                                                 ties.record, input, axes);
                          });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::min)]] auto min_derivative(const Tensor<T>& x, const Axes& axes, KeepDims keep) {
  return extreme_with_derivatives("min", ebb::detail::Fold::min, x, axes, keep);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::max)]] auto max_derivative(const Tensor<T>& x, const Axes& axes, KeepDims keep) {
  return extreme_with_derivatives("max", ebb::detail::Fold::max, x, axes, keep);
}

}  // namespace ebb::derivatives
