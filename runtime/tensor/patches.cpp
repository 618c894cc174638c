#include "patches.h"

#include <algorithm>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "patches.cpp"
#include <hwy/foreach_target.h>

#include "dispatch.h"
#include "lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {
namespace {

/// One line of a window, which is contiguous both in the input and in a patch, for each of several adjacent pixels.
struct Lines {
  std::int64_t in_input;
  std::int64_t in_patches;
  std::int64_t input_step;
  std::int64_t patch_step;
  std::int64_t length;
  std::int64_t pixels;
};

/// Covers each line with vectors, of which the last may be narrower.
template <class T, class Move>
HWY_NOINLINE void move_lines(Lines lines, const Move move) {
  const auto move_column = [&](auto d, std::int64_t i) {
    std::int64_t in_input = lines.in_input + i;
    std::int64_t in_patches = lines.in_patches + i;
    HWY_UNROLL(2)
    for (std::int64_t pixel = 0; pixel < lines.pixels; ++pixel) {
      move(d, in_input, in_patches);
      in_input += lines.input_step;
      in_patches += lines.patch_step;
    }
    return i + lanes<decltype(d)>;
  };
  std::int64_t i = 0;
  while (lines.length - i >= lanes<Wide<T>>) i = move_column(Wide<T>(), i);
  while (lines.length - i >= lanes<hn::CappedTag<T, 2>>) i = move_column(hn::CappedTag<T, 2>(), i);
  if (i < lines.length) move_column(Single<T>(), i);
}

/// Calls `pad(offset in the patches, count)` for patches that hold any padding, then `move(d, offset in the input,
/// offset in the patches)` for each vector of real cells.
template <class T, class Pad, class Move>
void for_each_cell(const Windows& windows, Span pixels, const Pad& pad, const Move& move) {
  const auto [depth, height, width] = windows.axes;
  const std::int64_t channels = windows.input.back();
  const std::int64_t cells = depth.window * height.window * width.window;
  const std::int64_t patch_size = cells * channels;
  const Span whole = whole_windows(width);
  for (std::int64_t pixel = pixels.first; pixel < pixels.last;) {
    const std::int64_t row = pixel / width.output;
    const std::int64_t y = row % height.output;
    const std::int64_t z = row / height.output % depth.output;
    const std::int64_t image = row / height.output / depth.output;
    const Span planes = real_cells(depth, z);
    const Span lines = real_cells(height, y);
    const std::int64_t end = std::min(width.output, pixels.last - (row * width.output));
    for (std::int64_t x = pixel % width.output; x < end;) {
      const std::int64_t count = x >= whole.first && x < whole.last ? std::min(whole.last, end) - x : 1;
      const Span columns = real_cells(width, x);
      const std::int64_t patch = (pixel - pixels.first) * patch_size;
      if (planes.size() * lines.size() * columns.size() != cells) pad(patch, count * patch_size);
      for (std::int64_t plane = planes.first; plane < planes.last; ++plane) {
        for (std::int64_t line = lines.first; line < lines.last; ++line) {
          const std::int64_t input_line = (((image * depth.input) + plane) * height.input) + line;
          const std::int64_t window_line =
              ((plane - window_start(depth, z)) * height.window) + line - window_start(height, y);
          const std::int64_t window_cell = (window_line * width.window) + columns.first - window_start(width, x);
          move_lines<T>({((input_line * width.input) + columns.first) * channels, patch + (window_cell * channels),
                         width.stride * channels, patch_size, columns.size() * channels, count},
                        move);
        }
      }
      x += count;
      pixel += count;
    }
  }
}

template <class T>
void gather_kernel(const T* x, const Windows& windows, Span pixels, T* patches) {
  for_each_cell<T>(
      windows, pixels, [=](std::int64_t offset, std::int64_t count) { std::fill_n(patches + offset, count, T{0}); },
      [=](auto d, std::int64_t in_input, std::int64_t in_patches) {
        hn::StoreU(hn::LoadU(d, x + in_input), d, patches + in_patches);
      });
}

template <class T>
void scatter_kernel(const T* patches, const Windows& windows, Span pixels, T* x) {
  for_each_cell<T>(
      windows, pixels, [](std::int64_t /*offset*/, std::int64_t /*count*/) {},
      [=](auto d, std::int64_t in_input, std::int64_t in_patches) {
        hn::StoreU(hn::Add(hn::LoadU(d, x + in_input), hn::LoadU(d, patches + in_patches)), d, x + in_input);
      });
}

}  // namespace
}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebb::detail {

template <class T>
void gather_patches(const T* x, const Windows& windows, Span pixels, T* patches) {
  EBB_DISPATCH(gather_kernel<T>)(x, windows, pixels, patches);
}

template <class T>
void scatter_patches(const T* patches, const Windows& windows, Span pixels, T* x) {
  EBB_DISPATCH(scatter_kernel<T>)(patches, windows, pixels, x);
}

template void gather_patches(const float*, const Windows&, Span, float*);
template void gather_patches(const double*, const Windows&, Span, double*);
template void scatter_patches(const float*, const Windows&, Span, float*);
template void scatter_patches(const double*, const Windows&, Span, double*);

}  // namespace ebb::detail
#endif
