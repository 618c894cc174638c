// The derivatives of matmul and conv. IEEE rules apply inside them: a zero cotangent times infinity is NaN.
#pragma once

#include <ebb/derivatives/tensor/closures.h>
#include <ebb/tensor/products.h>

#include <tuple>
#include <utility>

namespace ebb::derivatives {

// d(a b) = da b + a db
template <class T, class Product>
auto bilinear(const Tensor<T>& a, const Tensor<T>& b, const Shape& output, Product product) {
  return [a = a, b = b, output, product](const Tensor<T>& da, const Tensor<T>& db, Wanted wanted) {
    return sum_of_wanted(wanted, output, [&] { return product(da, b); }, [&] { return product(a, db); });
  };
}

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
  auto differential = bilinear(a, b, product.shape(), [](const auto& x, const auto& y) { return matmul(x, y); });
  return with_derivatives(std::move(product), std::move(differential), std::move(pullback));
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
  const auto convolve = [windows](const Tensor<T>& input, const Tensor<T>& weights) {
    return ebb::detail::convolve(input, weights, windows);
  };
  return with_derivatives(convolve(x, filter), bilinear(x, filter, windows.output, convolve), std::move(pullback));
}

}  // namespace ebb::derivatives
