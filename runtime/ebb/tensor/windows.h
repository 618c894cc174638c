// Where the windows of a pool or a convolution fall on an input of shape (N, spatial..., C).
#pragma once

#include <ebb/tensor/shape.h>

#include <array>
#include <cstdint>

namespace ebb {

/// `valid` keeps every window inside the input. `same` pads so that there are `ceil(n / stride)` windows, with the odd
/// cell of padding at the end.
enum class Padding : std::uint8_t { valid, same };

namespace detail {

struct WindowAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t window = 1;
  std::int64_t stride = 1;
  std::int64_t padding_before = 0;
};

struct Windows {
  Shape input;
  Shape output;
  /// Depth, height and width. Fewer spatial axes get leading ones of extent 1, so that one kernel serves every rank.
  std::array<WindowAxis, 3> axes;
};

[[no_derivative]] Windows place_windows(const char* operation, const Shape& input, const Shape& window,
                                        const Shape& strides, Padding padding);

}  // namespace detail
}  // namespace ebb
