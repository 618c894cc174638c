// Each tensor operation as a plain function of its tensors, then of whatever else it takes.
#pragma once

#include <ebb/minimum.h>
#include <ebb/tensor.h>

#include <cstdint>
#include <vector>

namespace ebb::testing {

struct Arguments {
  Axes axes;
  KeepDims keep = drop_dims;
  Shape window;
  Shape strides;
  Padding padding = Padding::valid;
  std::int64_t axis = 0;
  std::int64_t count = 0;
  std::vector<std::int64_t> sizes;
};

template <class T>
using Pieces = std::vector<Tensor<T>>;

template <class T>
Tensor<T> add_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return x + y;
}

template <class T>
Tensor<T> subtract_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return x - y;
}

template <class T>
Tensor<T> multiply_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return x * y;
}

template <class T>
Tensor<T> divide_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return x / y;
}

template <class T>
Tensor<T> minimum_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return minimum(x, y);
}

template <class T>
Tensor<T> maximum_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return maximum(x, y);
}

template <class T>
Tensor<T> matmul_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return matmul(x, y);
}

template <class T>
Tensor<T> relu_op(const Tensor<T>& x, const Arguments& /*a*/) {
  return relu(x);
}

template <class T>
Tensor<T> sum_op(const Tensor<T>& x, const Arguments& a) {
  return sum(x, a.axes, a.keep);
}

template <class T>
Tensor<T> min_op(const Tensor<T>& x, const Arguments& a) {
  return min(x, a.axes, a.keep);
}

template <class T>
Tensor<T> max_op(const Tensor<T>& x, const Arguments& a) {
  return max(x, a.axes, a.keep);
}

template <class T>
Tensor<T> max_pool_op(const Tensor<T>& x, const Arguments& a) {
  return max_pool(x, a.window, a.strides, a.padding);
}

template <class T>
Tensor<T> avg_pool_op(const Tensor<T>& x, const Arguments& a) {
  return avg_pool(x, a.window, a.strides, a.padding);
}

template <class T>
Tensor<T> conv_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& a) {
  return conv(x, y, a.strides, a.padding);
}

template <class T>
Tensor<T> transpose_op(const Tensor<T>& x, const Arguments& a) {
  return transpose(x, a.axes);
}

template <class T>
Pieces<T> split_sizes_op(const Tensor<T>& x, const Arguments& a) {
  return split_sizes(x, a.sizes, a.axis);
}

template <class T>
Pieces<T> unstack_op(const Tensor<T>& x, const Arguments& a) {
  return unstack(x, a.axis);
}

template <class T>
Tensor<T> concat_op(const Pieces<T>& x, const Arguments& a) {
  return concat(x, a.axis);
}

template <class T>
Tensor<T> stack_op(const Pieces<T>& x, const Arguments& a) {
  return stack(x, a.axis);
}

template <class T>
Tensor<T> softmax_cross_entropy_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return softmax_cross_entropy(x, y);
}

template <class T>
Tensor<T> mean_op(const Tensor<T>& x, const Arguments& a) {
  return mean(x, a.axes, a.keep);
}

template <class T>
Tensor<T> global_max_pool_op(const Tensor<T>& x, const Arguments& /*a*/) {
  return global_max_pool(x);
}

template <class T>
Tensor<T> global_avg_pool_op(const Tensor<T>& x, const Arguments& /*a*/) {
  return global_avg_pool(x);
}

template <class T>
Tensor<T> temporal_max_pool_op(const Tensor<T>& x, const Arguments& a) {
  return temporal_max_pool(x, a.window[0], a.strides[0]);
}

template <class T>
Pieces<T> split_op(const Tensor<T>& x, const Arguments& a) {
  return split(x, a.count, a.axis);
}

template <class T>
Tensor<T> hinge_loss_op(const Tensor<T>& x, const Tensor<T>& y, const Arguments& /*a*/) {
  return hinge_loss(x, y);
}

template <class T>
Tensor<T> class_cross_entropy_op(const Tensor<T>& x, const Tensor<std::int32_t>& y, const Arguments& /*a*/) {
  return softmax_cross_entropy(x, y);
}

template <class T>
Tensor<float> to_float_op(const Tensor<T>& x, const Arguments& /*a*/) {
  return cast<float>(x);
}

template <class T>
Tensor<double> to_double_op(const Tensor<T>& x, const Arguments& /*a*/) {
  return cast<double>(x);
}

template <class T>
T scalar_minimum_op(T x, T y, const Arguments& /*a*/) {
  return minimum(x, y);
}

template <class T>
T scalar_maximum_op(T x, T y, const Arguments& /*a*/) {
  return maximum(x, y);
}

}  // namespace ebb::testing
