// The derivatives of max and average pooling. Neither keeps its input.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/pooling.h>

#include <utility>

namespace ebb::derivatives {

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::max_pool)]] auto max_pool_derivative(const Tensor<T>& x, const Shape& window, const Shape& strides,
                                                          Padding padding) {
  const ebb::detail::Windows windows = ebb::detail::place_windows("max_pool", x.shape(), window, strides, padding);
  ebb::detail::Buffer winners;
  Tensor<T> y = ebb::detail::window_maxima(x, windows, &winners);
  auto differential = [windows, winners](const Tensor<T>& dx) {
    return ebb::detail::read_at_winners(dx, windows, winners);
  };
  return with_derivatives(std::move(y), std::move(differential), [windows, winners](const Tensor<T>& v) {
    ebb::detail::check_cotangent("max_pool", v.shape(), windows.output);
    return ebb::detail::spread_to_winners(v, windows, winners);
  });
}

template <class T, IfFloating<T> = true>
[[derivative_of(ebb::avg_pool)]] auto avg_pool_derivative(const Tensor<T>& x, const Shape& window, const Shape& strides,
                                                          Padding padding) {
  const ebb::detail::Windows windows = ebb::detail::place_windows("avg_pool", x.shape(), window, strides, padding);
  const auto means = [windows](const Tensor<T>& input) { return ebb::detail::window_means(input, windows); };
  return with_derivatives(means(x), means, [windows](const Tensor<T>& v) {
    ebb::detail::check_cotangent("avg_pool", v.shape(), windows.output);
    return ebb::detail::spread_over_windows(v, windows);
  });
}

}  // namespace ebb::derivatives
