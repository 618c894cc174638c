// Matrix products and convolutions.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/tensor.h>
#include <ebb/tensor/windows.h>

#include <cstdint>

namespace ebb {
namespace detail {

/// Which operand has its last two axes swapped.
enum class Transposed : std::uint8_t { neither, first, second };

template <class T>
Tensor<T> multiply_matrices(const Tensor<T>& a, const Tensor<T>& b);

/// The product, summed over the batch axes along which `shape` broadcasts to it.
template <class T>
Tensor<T> multiply_matrices_to(const Shape& shape, const Tensor<T>& a, const Tensor<T>& b, Transposed transposed);

[[no_derivative]] Windows place_filter(const Shape& input, const Shape& filter, const Shape& strides, Padding padding);

template <class T>
Tensor<T> convolve(const Tensor<T>& x, const Tensor<T>& filter, const Windows& windows);

/// The transpose of `convolve` in its input.
template <class T>
Tensor<T> convolve_to_input(const Tensor<T>& v, const Tensor<T>& filter, const Windows& windows);

/// The transpose of `convolve` in its filter.
template <class T>
Tensor<T> convolve_to_filter(const Tensor<T>& x, const Tensor<T>& v, const Shape& filter, const Windows& windows);

}  // namespace detail

/// Multiplies over the last two axes. The axes before them broadcast.
template <class T, IfFloating<T> = true>
Tensor<T> matmul(const Tensor<T>& a, const Tensor<T>& b) {
  return detail::multiply_matrices(a, b);
}

/// `x` is (N, spatial..., in) and `filter` is (spatial..., in, out). Pads with zeros, and does not flip the filter.
template <class T, IfFloating<T> = true>
Tensor<T> conv(const Tensor<T>& x, const Tensor<T>& filter, const Shape& strides, Padding padding = Padding::valid) {
  return detail::convolve(x, filter, detail::place_filter(x.shape(), filter.shape(), strides, padding));
}

}  // namespace ebb
