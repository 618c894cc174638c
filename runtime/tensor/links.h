// Which pixels of a pool's source bear on each pixel of its target.
#pragma once

#include <ebb/tensor/windows.h>

#include <cstdint>
#include <vector>

#include "spans.h"

namespace ebb::detail {

/// Going forward the target is the output, and a pixel is linked to the cells of its window. Going back the target is
/// the input, and a pixel is linked to the windows that cover it.
enum class Direction : std::uint8_t { forward, back };

/// A link along one axis. Those of several axes add up.
template <class T>
struct Link {
  std::int64_t offset;  ///< Into the source, in elements.
  std::uint32_t place;  ///< Of the cell among the real cells of the window, in row-major order.
  T weight;             ///< One over the number of real cells in the window.

  Link operator+(const Link& other) const {
    return {offset + other.offset, place + other.place, weight * other.weight};
  }
};

template <class T, Direction Towards>
class AxisLinks {
 public:
  /// The steps are what one step along this axis adds to an offset and to a place.
  AxisLinks(const WindowAxis& axis, std::int64_t offset_step, std::int64_t place_step)
      : axis_(axis), offset_step_(offset_step), place_step_(place_step) {}

  std::int64_t targets() const { return Towards == Direction::forward ? axis_.output : axis_.input; }
  std::int64_t sources() const { return Towards == Direction::forward ? axis_.input : axis_.output; }
  std::int64_t offset_extent() const { return offset_step_ * sources(); }
  std::int64_t place_extent() const { return place_step_ * most_real_cells(axis_); }

  /// Empty for a cell that no window covers.
  Span linked(std::int64_t target) const {
    if constexpr (Towards == Direction::forward) return real_cells(axis_, target);
    const std::int64_t padded = target + axis_.padding_before;
    const std::int64_t first = padded < axis_.window ? 0 : ((padded - axis_.window) / axis_.stride) + 1;
    return {first, std::max(first, std::min((padded / axis_.stride) + 1, axis_.output))};
  }

  Link<T> link(std::int64_t target, std::int64_t source) const {
    const Span cells = real_cells(axis_, Towards == Direction::forward ? target : source);
    const std::int64_t cell = Towards == Direction::forward ? source : target;
    return {source * offset_step_, static_cast<std::uint32_t>((cell - cells.first) * place_step_),
            T{1} / static_cast<T>(cells.size())};
  }

  /// Away from the borders, links repeat every `target_period` targets, `source_period` sources further on.
  std::int64_t target_period() const { return Towards == Direction::forward ? 1 : axis_.stride; }
  std::int64_t source_period() const { return Towards == Direction::forward ? axis_.stride : 1; }

  /// The targets for which that holds. It is a whole number of periods, and may be empty.
  Span interior() const {
    const Span whole = whole_windows(axis_);
    if (Towards == Direction::forward || whole.size() == 0) return whole;
    // From the end of the window before the first whole one, up to the start of the one after the last.
    Span span{std::max<std::int64_t>(window_start(axis_, whole.first - 1) + axis_.window, 0),
              std::min(window_start(axis_, whole.last), axis_.input)};
    span.last -= span.size() % axis_.stride;
    return span.size() > 0 ? span : Span{0, 0};
  }

 private:
  WindowAxis axis_;
  std::int64_t offset_step_;
  std::int64_t place_step_;
};

/// Target pixels of a row whose links are the same but for a shift.
struct Run {
  std::int64_t first;  ///< Pixel.
  std::int64_t count;  ///< Of pixels, `target_period` apart.
  Span sources;        ///< Of the first pixel.
};

/// Every pixel of a row, once: the borders singly, and the interior as one run for each phase of the period.
template <class T, Direction Towards>
std::vector<Run> runs_of(const AxisLinks<T, Towards>& axis) {
  const Span interior = axis.interior();
  const std::int64_t period = std::min(axis.target_period(), interior.size());
  std::vector<Run> runs;
  runs.reserve(axis.targets() - interior.size() + period);
  const auto add = [&](std::int64_t first, std::int64_t last, std::int64_t count) {
    for (std::int64_t pixel = first; pixel < last; ++pixel) runs.push_back({pixel, count, axis.linked(pixel)});
  };
  add(0, interior.first, 1);
  add(interior.first, interior.first + period, interior.size() / axis.target_period());
  add(interior.last, axis.targets(), 1);
  return runs;
}

}  // namespace ebb::detail
