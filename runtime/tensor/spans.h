// Which cells of a window are real, and not padding.
#pragma once

#include <ebb/tensor/windows.h>

#include <algorithm>
#include <cstdint>

namespace ebb::detail {

/// The indices from `first` up to, but without, `last`.
struct Span {
  std::int64_t first;
  std::int64_t last;

  std::int64_t size() const { return last - first; }
};

/// Negative where the window begins in the padding.
inline std::int64_t window_start(const WindowAxis& axis, std::int64_t window) {
  return (window * axis.stride) - axis.padding_before;
}

/// Never empty.
inline Span real_cells(const WindowAxis& axis, std::int64_t window) {
  const std::int64_t start = window_start(axis, window);
  return {std::max<std::int64_t>(start, 0), std::min(start + axis.window, axis.input)};
}

/// The windows that hold no padding.
inline Span whole_windows(const WindowAxis& axis) {
  const std::int64_t room = axis.input + axis.padding_before - axis.window;
  const std::int64_t first = (axis.padding_before + axis.stride - 1) / axis.stride;
  return room < first * axis.stride ? Span{0, 0} : Span{first, (room / axis.stride) + 1};
}

/// The most real cells that a window can have along the axis.
inline std::int64_t most_real_cells(const WindowAxis& axis) { return std::min(axis.window, axis.input); }

}  // namespace ebb::detail
