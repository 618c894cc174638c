// The one traversal behind every pooling kernel, of any rank and in either direction.
//
// It visits each pixel of the target once, and folds the source pixels linked to it. So a pullback writes each element
// once, needs no pass to clear it first, and its threads never write to the same place.
#if defined(EBB_TENSOR_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBB_TENSOR_SWEEP_INL_H
#undef EBB_TENSOR_SWEEP_INL_H
#else
#define EBB_TENSOR_SWEEP_INL_H
#endif

#include <ebb/tensor/windows.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "lanes-inl.h"
#include "links.h"
#include "parallel.h"

HWY_BEFORE_NAMESPACE();
namespace ebb::detail::HWY_NAMESPACE {

/// Offsets into both tensors, in elements.
struct Cursor {
  std::int64_t source;
  std::int64_t target;

  Cursor operator+(Cursor other) const { return {source + other.source, target + other.target}; }
  Cursor operator*(std::int64_t times) const { return {source * times, target * times}; }
};

template <class T>
struct Links {
  const Link<T>* begin;
  const Link<T>* end;
};

/// Works out `Count` vectors, `step` apart. Taking them together hides the latency of each one's chain of steps.
///
/// A `Kernel` has `start(d)`, which gives a state; `add(d, state, link, source)`; and `finish(d, state, target)`.
template <int Count, class D, class Kernel>
HWY_INLINE void fold_vectors(D d, const Kernel& kernel, Links<hn::TFromD<D>> links, Cursor at, Cursor step) {
  std::array<decltype(kernel.start(d)), Count> states;
  states.fill(kernel.start(d));
  HWY_UNROLL(1)
  for (const auto* link = links.begin; link != links.end; ++link) {
    HWY_UNROLL(Count)
    for (int i = 0; i < Count; ++i) kernel.add(d, states[i], *link, link->offset + at.source + (i * step.source));
  }
  HWY_UNROLL(Count)
  for (int i = 0; i < Count; ++i) kernel.finish(d, states[i], at.target + (i * step.target));
}

template <class D, class Kernel>
HWY_INLINE void fold_series(D d, const Kernel& kernel, Links<hn::TFromD<D>> links, Cursor at, Cursor step,
                            std::int64_t count) {
  for (; count >= 4; count -= 4, at = at + (step * 4)) fold_vectors<4>(d, kernel, links, at, step);
  for (; count > 0; --count, at = at + step) fold_vectors<1>(d, kernel, links, at, step);
}

/// For pixels with at least a vector of channels. An odd remainder is covered by a vector that overlaps the last.
template <class D, class Kernel>
HWY_NOINLINE void fold_pixels(D d, const Kernel kernel, Links<hn::TFromD<D>> links, Cursor at, Cursor step,
                              std::int64_t pixels, std::int64_t channels) {
  constexpr std::int64_t width = lanes<D>;
  const Cursor next_channel{1, 1};
  const std::int64_t grouped = channels / (4 * width) * (4 * width);
  for (std::int64_t pixel = 0; grouped != 0 && pixel < pixels; ++pixel) {
    for (std::int64_t channel = 0; channel < grouped; channel += 4 * width) {
      fold_vectors<4>(d, kernel, links, at + (step * pixel) + (next_channel * channel), next_channel * width);
    }
  }
  for (std::int64_t channel = grouped; channel < channels; channel += width) {
    fold_series(d, kernel, links, at + (next_channel * std::min(channel, channels - width)), step, pixels);
  }
}

/// Picks the widest vector that the channels fill.
template <class T, class Kernel>
HWY_INLINE void fold_run(const Kernel& kernel, Links<T> links, Cursor at, Cursor step, std::int64_t pixels,
                         std::int64_t channels) {
  using Narrow = hn::CappedTag<T, 16 / sizeof(T)>;
  if (channels >= lanes<Wide<T>>) return fold_pixels(Wide<T>(), kernel, links, at, step, pixels, channels);
  if (channels >= lanes<Narrow>) return fold_pixels(Narrow(), kernel, links, at, step, pixels, channels);
  // Where the targets are adjacent, a vector may spill into the next pixel, which then overwrites the spill.
  if (step.target == channels && 2 * channels >= lanes<Narrow>) {
    fold_pixels(Narrow(), kernel, links, at, step, pixels - 1, lanes<Narrow>);
    at = at + (step * (pixels - 1));
    pixels = 1;
  }
  fold_pixels(Single<T>(), kernel, links, at, step, pixels, channels);
}

/// For a target with at least one element.
template <class T, Direction Towards, class Kernel>
void sweep(const Windows& windows, const Kernel& kernel) {
  const std::int64_t channels = windows.input.back();
  const AxisLinks<T, Towards> width(windows.axes[2], channels, 1);
  const AxisLinks<T, Towards> height(windows.axes[1], width.offset_extent(), width.place_extent());
  const AxisLinks<T, Towards> depth(windows.axes[0], height.offset_extent(), height.place_extent());
  const std::vector<Run> runs = runs_of(width);
  const Cursor step{width.source_period() * channels, width.target_period() * channels};
  const std::int64_t row_size = width.targets() * channels;
  const std::int64_t rows = windows.input[0] * depth.targets() * height.targets();

  parallel_for(rows, row_size * depth.place_extent(), [&](std::int64_t begin, std::int64_t end) {
    std::vector<Link<T>> links(depth.place_extent());
    for (std::int64_t row = begin; row < end; ++row) {
      const std::int64_t y = row % height.targets();
      const std::int64_t z = row / height.targets() % depth.targets();
      const std::int64_t image = row / height.targets() / depth.targets();
      const Span planes = depth.linked(z);
      const Span lines = height.linked(y);
      for (const Run& run : runs) {
        Link<T>* next = links.data();
        for (std::int64_t plane = planes.first; plane < planes.last; ++plane) {
          for (std::int64_t line = lines.first; line < lines.last; ++line) {
            const Link<T> outer = depth.link(z, plane) + height.link(y, line);
            for (std::int64_t pixel = run.sources.first; pixel < run.sources.last; ++pixel) {
              *next++ = outer + width.link(run.first, pixel);
            }
          }
        }
        const Cursor at{image * depth.offset_extent(), (row * row_size) + (run.first * channels)};
        fold_run<T>(kernel, {links.data(), next}, at, step, run.count, channels);
      }
    }
  });
}

}  // namespace ebb::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
