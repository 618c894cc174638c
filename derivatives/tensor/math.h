// The derivatives of mathematical functions of one tensor. Each keeps its input or its result, never both.
#pragma once

#include <ebb/derivatives/tensor/closures.h>
#include <ebb/tensor/elementwise.h>

#include <utility>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::abs)]] auto abs_derivative(const Tensor<T>& x) {
  return with_diagonal(abs(x), [x = x](Tensor<T> v) {
    ebb::detail::check_cotangent("abs", v.shape(), x.shape());
    return ebb::detail::chain_multiply(std::move(v), ebb::detail::map(ebb::detail::Unary::sign, x));
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::sqrt)]] auto sqrt_derivative(const Tensor<T>& x) {
  Tensor<T> y = sqrt(x);
  return with_diagonal(y, [y](Tensor<T> v) {
    ebb::detail::check_cotangent("sqrt", v.shape(), y.shape());
    return ebb::detail::chain_divide(std::move(v), y + y);
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::exp)]] auto exp_derivative(const Tensor<T>& x) {
  Tensor<T> y = exp(x);
  return with_diagonal(y, [y](Tensor<T> v) {
    ebb::detail::check_cotangent("exp", v.shape(), y.shape());
    return ebb::detail::chain_multiply(std::move(v), y);
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::log)]] auto log_derivative(const Tensor<T>& x) {
  return with_diagonal(log(x), [x = x](Tensor<T> v) {
    ebb::detail::check_cotangent("log", v.shape(), x.shape());
    return ebb::detail::chain_divide(std::move(v), x);
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::tanh)]] auto tanh_derivative(const Tensor<T>& x) {
  Tensor<T> y = tanh(x);
  return with_diagonal(y, [y](Tensor<T> v) {
    ebb::detail::check_cotangent("tanh", v.shape(), y.shape());
    return ebb::detail::chain_multiply(std::move(v), T{1} - y * y);
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::sigmoid)]] auto sigmoid_derivative(const Tensor<T>& x) {
  Tensor<T> y = sigmoid(x);
  return with_diagonal(y, [y](Tensor<T> v) {
    ebb::detail::check_cotangent("sigmoid", v.shape(), y.shape());
    return ebb::detail::chain_multiply(std::move(v), y * (T{1} - y));
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::sin)]] auto sin_derivative(const Tensor<T>& x) {
  return with_diagonal(sin(x), [x = x](Tensor<T> v) {
    ebb::detail::check_cotangent("sin", v.shape(), x.shape());
    return ebb::detail::chain_multiply(std::move(v), cos(x));
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::cos)]] auto cos_derivative(const Tensor<T>& x) {
  return with_diagonal(cos(x), [x = x](Tensor<T> v) {
    ebb::detail::check_cotangent("cos", v.shape(), x.shape());
    return ebb::detail::chain_multiply(std::move(v), -sin(x));
  });
}

}  // namespace ebb::derivatives
