// Max and average pooling of (N, spatial..., C) tensors, over one to three spatial axes.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/layout.h>
#include <ebb/tensor/reductions.h>
#include <ebb/tensor/tensor.h>
#include <ebb/tensor/windows.h>

#include <cstdint>

namespace ebb {
namespace detail {

/// Where `winners` is given, it receives each maximum's place in its window: a byte, for windows of up to 256 cells.
template <class T>
Tensor<T> window_maxima(const Tensor<T>& x, const Windows& windows, Buffer* winners = nullptr);

/// Adds each element of `v`, which has the output's shape, to its window's winner.
template <class T>
Tensor<T> spread_to_winners(const Tensor<T>& v, const Windows& windows, const Buffer& winners);

/// The transpose of that: from `x`, which has the input's shape, the element at each window's winner.
template <class T>
Tensor<T> read_at_winners(const Tensor<T>& x, const Windows& windows, const Buffer& winners);

template <class T>
Tensor<T> window_means(const Tensor<T>& x, const Windows& windows);

/// The transpose of `window_means`.
template <class T>
Tensor<T> spread_over_windows(const Tensor<T>& v, const Windows& windows);

[[no_derivative]] Axes spatial_axes(const char* operation, const Shape& input);

/// A temporal pool, as a 1D pool between two reshapes.
struct TemporalPool {
  Shape batched_input;
  Shape strides;
  Shape output;
};

[[no_derivative]] TemporalPool plan_temporal_pool(const Shape& input, std::int64_t window, std::int64_t stride);

}  // namespace detail

/// The first maximum of a window in row-major order gets the derivative. The first NaN beats any number.
template <class T, IfFloating<T> = true>
Tensor<T> max_pool(const Tensor<T>& x, const Shape& window, const Shape& strides, Padding padding = Padding::valid) {
  return detail::window_maxima(x, detail::place_windows("max_pool", x.shape(), window, strides, padding));
}

/// Padding is not counted.
template <class T, IfFloating<T> = true>
Tensor<T> avg_pool(const Tensor<T>& x, const Shape& window, const Shape& strides, Padding padding = Padding::valid) {
  return detail::window_means(x, detail::place_windows("avg_pool", x.shape(), window, strides, padding));
}

/// `max` over the spatial axes, giving (N, C). So ties share the derivative, unlike in `max_pool`.
template <class T>
Tensor<T> global_max_pool(const Tensor<T>& x) {
  return max(x, detail::spatial_axes("global_max_pool", x.shape()));
}

template <class T, IfFloating<T> = true>
Tensor<T> global_avg_pool(const Tensor<T>& x) {
  return mean(x, detail::spatial_axes("global_avg_pool", x.shape()));
}

/// A valid 1D `max_pool` of (T, C) or (N, T, C). A stride of -1 means the window.
template <class T, IfFloating<T> = true>
Tensor<T> temporal_max_pool(const Tensor<T>& x, std::int64_t window, std::int64_t stride = -1) {
  const detail::TemporalPool plan = detail::plan_temporal_pool(x.shape(), window, stride);
  return reshape(max_pool(reshape(x, plan.batched_input), {window}, plan.strides, Padding::valid), plan.output);
}

}  // namespace ebb
