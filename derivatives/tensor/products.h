// The derivatives of matmul and conv. IEEE rules apply inside them: a zero cotangent times infinity is NaN.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/products.h>

#include <tuple>
#include <utility>

namespace ebb::derivatives {

// da = v b';  db = a' v
template <class T, IfFloating<T> = true>
[[derivative_of(ebb::matmul)]] auto matmul_derivative(const Tensor<T>& a, const Tensor<T>& b) {
  Tensor<T> product = matmul(a, b);
  auto pullback = [a = a, b = b, output = product.shape()](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("matmul", v.shape(), output);
    using ebb::detail::Transposed;
    return std::tuple{wanted[0] ? ebb::detail::multiply_matrices_to(a.shape(), v, b, Transposed::second) : Tensor<T>(),
                      wanted[1] ? ebb::detail::multiply_matrices_to(b.shape(), a, v, Transposed::first) : Tensor<T>()};
  };
  return with_pullback(std::move(product), std::move(pullback));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::conv)]] auto conv_derivative(const Tensor<T>& x, const Tensor<T>& filter, const Shape& strides,
                                                  Padding padding) {
  const ebb::detail::Windows windows = ebb::detail::place_filter(x.shape(), filter.shape(), strides, padding);
  auto pullback = [x = x, filter = filter, windows](const Tensor<T>& v, Wanted wanted = {}) {
    ebb::detail::check_cotangent("conv", v.shape(), windows.output);
    return std::tuple{wanted[0] ? ebb::detail::convolve_to_input(v, filter, windows) : Tensor<T>(),
                      wanted[1] ? ebb::detail::convolve_to_filter(x, v, filter.shape(), windows) : Tensor<T>()};
  };
  return with_pullback(ebb::detail::convolve(x, filter, windows), std::move(pullback));
}

}  // namespace ebb::derivatives
