// The derivatives of minimum, maximum and relu. Each keeps one bit an element; the operand not picked gets exactly 0.
#pragma once

#include <ebb/derivatives/tensor/closures.h>
#include <ebb/tensor/reductions.h>
#include <ebb/tensor/selection.h>

#include <tuple>
#include <utility>

namespace ebb::derivatives {

template <class T>
auto pick_with_derivatives(const char* operation, ebb::detail::Pick rule, const Tensor<T>& x, const Tensor<T>& y) {
  ebb::detail::Buffer record;
  Tensor<T> z = ebb::detail::pick(rule, x, y, &record);
  auto differential = [record, z = z.shape()](const Tensor<T>& dx, const Tensor<T>& dy, Wanted wanted) {
    const auto picked = [&](const Tensor<T>& tangent, ebb::detail::Operand operand) {
      return ebb::detail::where_picked(ebb::detail::broadcast_to(tangent, z), record, operand);
    };
    return sum_of_wanted(
        wanted, z, [&] { return picked(dx, ebb::detail::Operand::first); },
        [&] { return picked(dy, ebb::detail::Operand::second); });
  };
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
  return with_derivatives(std::move(z), std::move(differential), std::move(pullback));
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::minimum)]] auto minimum_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  return pick_with_derivatives("minimum", ebb::detail::Pick::minimum, x, y);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::maximum)]] auto maximum_derivative(const Tensor<T>& x, const Tensor<T>& y) {
  return pick_with_derivatives("maximum", ebb::detail::Pick::maximum, x, y);
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::relu)]] auto relu_derivative(const Tensor<T>& x) {
  ebb::detail::Buffer record;
  Tensor<T> y = ebb::detail::pick(ebb::detail::Pick::relu, zeros<T>({}), x, &record);
  return with_diagonal(std::move(y), [record = std::move(record), shape = x.shape()](Tensor<T> v) {
    ebb::detail::check_cotangent("relu", v.shape(), shape);
    return ebb::detail::where_picked(std::move(v), record, ebb::detail::Operand::second);
  });
}

}  // namespace ebb::derivatives
