// The derivatives of reshape and transpose: each puts the cotangent's elements back.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/layout.h>

#include <utility>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::reshape)]] auto reshape_derivative(const Tensor<T>& x, const Shape& shape) {
  Tensor<T> y = reshape(x, shape);
  auto pullback = [input = x.shape(), output = y.shape()](Tensor<T> v) {
    ebb::detail::check_cotangent("reshape", v.shape(), output);
    return ebb::detail::TensorAccess::with_shape(std::move(v), input);
  };
  return with_derivatives(std::move(y), [shape](const Tensor<T>& dx) { return reshape(dx, shape); }, pullback);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::transpose)]] auto transpose_derivative(const Tensor<T>& x, const Axes& order) {
  Tensor<T> y = transpose(x, order);
  auto pullback = [inverse = ebb::detail::inverse_permutation(order), output = y.shape()](const Tensor<T>& v) {
    ebb::detail::check_cotangent("transpose", v.shape(), output);
    return transpose(v, inverse);
  };
  return with_derivatives(std::move(y), [order](const Tensor<T>& dx) { return transpose(dx, order); }, pullback);
}

}  // namespace ebb::derivatives
