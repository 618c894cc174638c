// The value and pullback of each function in operations.h, from direct calls of the rules.
#pragma once

#include <ebb/derivatives/scalar.h>
#include <ebb/tensor.h>

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "operations.h"

namespace ebb::testing {

template <auto F>
struct Function {};

/// The pullback for the first operand alone.
template <class Pullback>
auto first_only(Pullback pullback) {
  return [pullback = std::move(pullback)](auto&& v) {
    return std::get<0>(pullback(std::forward<decltype(v)>(v), Wanted(1)));
  };
}

template <class T>
auto mean_by_rules(const Tensor<T>& x, const Axes& axes, KeepDims keep) {
  const auto count = static_cast<T>(detail::reduced_count("mean", x.shape(), axes));
  auto total = derivatives::sum_derivative(x, axes, keep);
  auto mean = derivatives::divide_derivative(total.value, full({}, count));
  return with_pullback(mean.value, [total = total.pullback, mean = first_only(mean.pullback)](Tensor<T> v) {
    return total(mean(std::move(v)));
  });
}

template <class T>
auto temporal_max_pool_by_rules(const Tensor<T>& x, std::int64_t window, std::int64_t stride) {
  const detail::TemporalPool plan = detail::plan_temporal_pool(x.shape(), window, stride);
  auto in = derivatives::reshape_derivative(x, plan.batched_input);
  auto pool = derivatives::max_pool_derivative(in.value, {window}, plan.strides, Padding::valid);
  auto out = derivatives::reshape_derivative(pool.value, plan.output);
  return with_pullback(out.value, [in = in.pullback, pool = pool.pullback, out = out.pullback](Tensor<T> v) {
    return in(pool(out(std::move(v))));
  });
}

template <class T>
auto hinge_loss_by_rules(const Tensor<T>& predicted, const Tensor<T>& expected) {
  auto product = derivatives::multiply_derivative(predicted, expected);
  auto margin = derivatives::subtract_derivative(full({}, T{1}), product.value);
  auto hinge = derivatives::maximum_derivative(full({}, T{0}), margin.value);
  auto loss = mean_by_rules(hinge.value, detail::axis_range(0, predicted.rank()), drop_dims);
  return with_pullback(loss.value, [product = product.pullback, margin = margin.pullback, hinge = hinge.pullback,
                                    loss = loss.pullback](Tensor<T> v) {
    const Wanted second(2);
    return product(std::get<1>(margin(std::get<1>(hinge(loss(std::move(v)), second)), second)));
  });
}

template <class T>
auto class_cross_entropy_by_rules(const Tensor<T>& logits, const Tensor<std::int32_t>& labels) {
  auto loss = derivatives::softmax_cross_entropy_derivative(logits, detail::one_hot<T>(labels, logits.shape()));
  return with_pullback(loss.value, first_only(loss.pullback));
}

template <class To, class From>
auto cast_by_rules(const Tensor<From>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return with_pullback(x, [](Tensor<To> v) { return v; });
  } else {
    return derivatives::convert_derivative(x, detail::ElementType<To>{});
  }
}

template <class T>
auto by_rules(Function<add_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::add_derivative(x, y);
}

template <class T>
auto by_rules(Function<subtract_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::subtract_derivative(x, y);
}

template <class T>
auto by_rules(Function<multiply_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::multiply_derivative(x, y);
}

template <class T>
auto by_rules(Function<divide_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::divide_derivative(x, y);
}

template <class T>
auto by_rules(Function<minimum_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::minimum_derivative(x, y);
}

template <class T>
auto by_rules(Function<maximum_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::maximum_derivative(x, y);
}

template <class T>
auto by_rules(Function<matmul_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return derivatives::matmul_derivative(x, y);
}

template <class T>
auto by_rules(Function<relu_op<T>> /*f*/, const Tensor<T>& x, const Arguments& /*a*/) {
  return derivatives::relu_derivative(x);
}

template <class T>
auto by_rules(Function<sum_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::sum_derivative(x, a.axes, a.keep);
}

template <class T>
auto by_rules(Function<min_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::min_derivative(x, a.axes, a.keep);
}

template <class T>
auto by_rules(Function<max_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::max_derivative(x, a.axes, a.keep);
}

template <class T>
auto by_rules(Function<max_pool_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::max_pool_derivative(x, a.window, a.strides, a.padding);
}

template <class T>
auto by_rules(Function<avg_pool_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::avg_pool_derivative(x, a.window, a.strides, a.padding);
}

template <class T>
auto by_rules(Function<conv_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& a) {
  return derivatives::conv_derivative(x, y, a.strides, a.padding);
}

template <class T>
auto by_rules(Function<transpose_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::transpose_derivative(x, a.axes);
}

template <class T>
auto by_rules(Function<split_sizes_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::split_sizes_derivative(x, a.sizes, a.axis);
}

template <class T>
auto by_rules(Function<unstack_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::unstack_derivative(x, a.axis);
}

template <class T>
auto by_rules(Function<concat_op<T>> /*f*/, const Pieces<T>& x, const Arguments& a) {
  return derivatives::concat_derivative(x, a.axis);
}

template <class T>
auto by_rules(Function<stack_op<T>> /*f*/, const Pieces<T>& x, const Arguments& a) {
  return derivatives::stack_derivative(x, a.axis);
}

template <class T>
auto by_rules(Function<softmax_cross_entropy_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y,
              const Arguments& /*a*/) {
  return derivatives::softmax_cross_entropy_derivative(x, y);
}

template <class T>
auto by_rules(Function<mean_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return mean_by_rules(x, a.axes, a.keep);
}

template <class T>
auto by_rules(Function<global_max_pool_op<T>> /*f*/, const Tensor<T>& x, const Arguments& /*a*/) {
  return derivatives::max_derivative(x, detail::spatial_axes("global_max_pool", x.shape()), drop_dims);
}

template <class T>
auto by_rules(Function<global_avg_pool_op<T>> /*f*/, const Tensor<T>& x, const Arguments& /*a*/) {
  return mean_by_rules(x, detail::spatial_axes("global_avg_pool", x.shape()), drop_dims);
}

template <class T>
auto by_rules(Function<temporal_max_pool_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return temporal_max_pool_by_rules(x, a.window[0], a.strides[0]);
}

template <class T>
auto by_rules(Function<split_op<T>> /*f*/, const Tensor<T>& x, const Arguments& a) {
  return derivatives::split_sizes_derivative(x, detail::equal_sizes(x.shape(), a.count, a.axis), a.axis);
}

template <class T>
auto by_rules(Function<hinge_loss_op<T>> /*f*/, const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return hinge_loss_by_rules(x, y);
}

template <class T>
auto by_rules(Function<class_cross_entropy_op<T>> /*f*/, const Tensor<T>& x, const Tensor<std::int32_t>& y,
              const Arguments& /*a*/) {
  return class_cross_entropy_by_rules(x, y);
}

template <class T>
auto by_rules(Function<to_float_op<T>> /*f*/, const Tensor<T>& x, const Arguments& /*a*/) {
  return cast_by_rules<float>(x);
}

template <class T>
auto by_rules(Function<to_double_op<T>> /*f*/, const Tensor<T>& x, const Arguments& /*a*/) {
  return cast_by_rules<double>(x);
}

template <class T>
auto by_rules(Function<scalar_minimum_op<T>> /*f*/, T x, T y, const Arguments& /*a*/) {
  return derivatives::minimum_derivative(x, y);
}

template <class T>
auto by_rules(Function<scalar_maximum_op<T>> /*f*/, T x, T y, const Arguments& /*a*/) {
  return derivatives::maximum_derivative(x, y);
}

}  // namespace ebb::testing
