// Operations that rearrange one tensor's elements.
#pragma once

#include <ebb/tensor/tensor.h>

#include <cstddef>

namespace ebb {
namespace detail {

/// `wanted`, with an extent of -1 worked out from the others.
[[no_derivative]] Shape resolve_reshape(const Shape& input, const Shape& wanted);
[[no_derivative]] Axes reversed_axes(std::size_t rank);
[[no_derivative]] Axes inverse_permutation(const Axes& order);

template <class T>
Tensor<T> permute(const Tensor<T>& x, const Axes& order);

/// Requires that the shape of `x` broadcasts to `shape`.
template <class T>
Tensor<T> broadcast_to(const Tensor<T>& x, const Shape& shape);

}  // namespace detail

/// Shares the elements of `x`. One extent may be -1, for whatever is left.
template <class T>
Tensor<T> reshape(const Tensor<T>& x, const Shape& shape) {
  return detail::TensorAccess::with_shape(x, detail::resolve_reshape(x.shape(), shape));
}

/// Axis `i` of the result is axis `order[i]` of `x`.
template <class T>
Tensor<T> transpose(const Tensor<T>& x, const Axes& order) {
  return detail::permute(x, order);
}

/// Reverses the axes.
template <class T>
Tensor<T> transpose(const Tensor<T>& x) {
  return transpose(x, detail::reversed_axes(x.rank()));
}

}  // namespace ebb
