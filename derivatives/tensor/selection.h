// The derivatives of minimum, maximum and relu. Each keeps one bit an element; the operand not picked gets exactly 0.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/reductions.h>
#include <ebb/tensor/selection.h>

#include <tuple>
#include <utility>

namespace ebb::derivatives {

template <class T>
auto pick_with_pullback(const char* operation, ebb::detail::Pick rule, const Tensor<T>& x, const Tensor<T>& y) {
  ebb::detail::Buffer record;
  Tensor<T> z = ebb::detail::pick(rule, x, y, &record);
  auto pullback = [operation, record = std::move(record), x = x.shape(), y = y.shape(), z = z.shape()](
                      Tensor<T> v, Wanted wanted = {}) {
    ebb::detail::check_cotangent(operation, v.shape(), z);
    Tensor<T> dx;
    Tensor<T> dy;
    if (wanted[1]) dy = ebb::detail::sum_to(ebb::detail::where_picked(v, record, ebb::detail::Operand::second), y);
    if (wanted[0])
      dx = ebb::detail::sum_to(ebb::detail::where_picked(std::move(v), record, ebb::detail::Operand::first), x);
    return std::tuple{std::move(dx), std::move(dy)};
  };
  return with_pullback(std::move(z), std::move(pullback));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::minimum)]] auto minimum_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  return pick_with_pullback("minimum", ebb::detail::Pick::minimum, x, y);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::maximum)]] auto maximum_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  return pick_with_pullback("maximum", ebb::detail::Pick::maximum, x, y);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::relu)]] auto relu_derivative(const Tensor<T>& x) {
  ebb::detail::Buffer record;
  Tensor<T> y = ebb::detail::pick(ebb::detail::Pick::relu, zeros<T>({}), x, &record);
  return with_pullback(std::move(y), [record = std::move(record), shape = x.shape()](Tensor<T> v) {
    ebb::detail::check_cotangent("relu", v.shape(), shape);
    return ebb::detail::where_picked(std::move(v), record, ebb::detail::Operand::second);
  });
}

}  // namespace ebb::derivatives
