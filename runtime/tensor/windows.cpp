// The shapes of everything that slides a window: pools and convolutions.
#include <ebb/tensor/pooling.h>
#include <ebb/tensor/products.h>
#include <ebb/tensor/windows.h>

#include <algorithm>
#include <string>

#include "parallel.h"
#include "shapes.h"

namespace ebb::detail {
namespace {

bool all_positive(const Shape& values) {
  return std::all_of(values.begin(), values.end(), [](std::int64_t value) { return value > 0; });
}

void check_arguments(const char* operation, const Shape& input, const Shape& window, const Shape& strides) {
  if (window.empty() || window.size() > 3) throw ShapeError(operation, "window " + to_string(window), "1 to 3 extents");
  if (input.size() != window.size() + 2) {
    throw ShapeError(
        operation, "an input of shape " + to_string(input),
        "(N, spatial..., C) of rank " + std::to_string(window.size() + 2) + ", for window " + to_string(window));
  }
  if (strides.size() != window.size()) {
    throw ShapeError(operation, "strides " + to_string(strides), "one for each axis of window " + to_string(window));
  }
  if (!all_positive(window)) throw ShapeError(operation, "window " + to_string(window), "positive extents");
  if (!all_positive(strides)) throw ShapeError(operation, "strides " + to_string(strides), "positive strides");
}

}  // namespace

Windows place_windows(const char* operation, const Shape& input, const Shape& window, const Shape& strides,
                      Padding padding) {
  check_arguments(operation, input, window, strides);
  Windows windows{input, input, {}};
  for (std::size_t i = 0; i < window.size(); ++i) {
    WindowAxis& axis = windows.axes[3 - window.size() + i];
    axis.input = input[i + 1];
    axis.window = window[i];
    // Longer strides all give one window, and would overflow in offsets.
    axis.stride = std::min(strides[i], axis.input + 1);
    if (padding == Padding::same) {
      axis.output = divide_up(axis.input, axis.stride);
      const std::int64_t from_last_start = axis.input - ((axis.output - 1) * axis.stride);
      axis.padding_before = std::max<std::int64_t>(axis.window - from_last_start, 0) / 2;
    } else if (axis.window <= axis.input) {
      axis.output = ((axis.input - axis.window) / axis.stride) + 1;
    } else {
      throw ShapeError(
          operation, "window " + to_string(window),
          "one that fits in the input's " + to_string(slice(input, 1, input.size() - 1)) + ", as the padding is valid");
    }
    windows.output[i + 1] = axis.output;
  }
  return windows;
}

Windows place_filter(const Shape& input, const Shape& filter, const Shape& strides, Padding padding) {
  if (filter.size() < 3 || filter.size() > 5) {
    throw ShapeError("conv", "a filter of shape " + to_string(filter), "(spatial..., in, out) of rank 3 to 5");
  }
  const std::size_t spatial = filter.size() - 2;
  Windows windows = place_windows("conv", input, slice(filter, 0, spatial), strides, padding);
  if (input.back() != filter[spatial]) {
    throw ShapeError("conv", "an input with " + std::to_string(input.back()) + " channels",
                     std::to_string(filter[spatial]) + ", for a filter of shape " + to_string(filter));
  }
  windows.output[spatial + 1] = filter.back();
  return windows;
}

Axes spatial_axes(const char* operation, const Shape& input) {
  if (input.size() < 3 || input.size() > 5) {
    throw ShapeError(operation, "an input of shape " + to_string(input), "(N, spatial..., C) of rank 3 to 5");
  }
  return axis_range(1, input.size() - 1);
}

TemporalPool plan_temporal_pool(const Shape& input, std::int64_t window, std::int64_t stride) {
  if (input.size() != 2 && input.size() != 3) {
    throw ShapeError("temporal_max_pool", "an input of shape " + to_string(input), "(T, C) or (N, T, C)");
  }
  const Shape batched = input.size() == 3 ? input : Shape{1, input[0], input[1]};
  const Shape strides{stride == -1 ? window : stride};
  const Windows windows = place_windows("temporal_max_pool", batched, {window}, strides, Padding::valid);
  return {batched, strides, slice(windows.output, 3 - input.size(), 3)};
}

}  // namespace ebb::detail
