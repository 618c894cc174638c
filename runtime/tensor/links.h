// Which pixels of a pool's source bear on each pixel of its target.
#pragma once

#include <ebb/tensor/windows.h>

#include <algorithm>
#include <cstddef>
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

template <class Element>
struct View {
  const Element* data;
  std::size_t count;

  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  const Element& operator[](std::size_t i) const { return data[i]; }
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

  /// Writes a target's links to `storage`.
  View<Link<T>> list(std::int64_t target, Link<T>* storage) const {
    const Span span = linked(target);
    for (std::int64_t i = 0; i < span.size(); ++i) storage[i] = link(target, span.first + i);
    return {storage, static_cast<std::size_t>(span.size())};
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

/// Offsets into both tensors, in elements.
struct Cursor {
  std::int64_t source;
  std::int64_t target;

  Cursor operator+(Cursor other) const { return {source + other.source, target + other.target}; }
};

/// Adjacent pixels of a target row. The pixels of one period are its phases, and each period has the same links.
struct Run {
  Cursor at;
  Cursor step;  ///< From one period to the next.
  std::int64_t periods;
  std::int64_t channels;

  void advance(std::int64_t count) {
    at = at + Cursor{step.source * count, step.target * count};
    periods -= count;
  }
};

/// The target as rows along its last spatial axis, numbered through the whole batch.
template <class T, Direction Towards>
class RowLinks {
 public:
  explicit RowLinks(const Windows& windows)
      : images_(windows.input[0]),
        channels_(windows.input.back()),
        width_(windows.axes[2], channels_, 1),
        height_(windows.axes[1], width_.offset_extent(), width_.place_extent()),
        depth_(windows.axes[0], height_.offset_extent(), height_.place_extent()) {}

  std::int64_t count() const { return images_ * depth_.targets() * height_.targets(); }
  std::int64_t cost() const { return width_.targets() * channels_ * depth_.place_extent(); }

  /// Calls `visit(links of each phase, run)` in memory order: for each border pixel, and for each row's interior.
  template <class Visit>
  void for_each_run(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    const Span interior = width_.interior();
    const std::int64_t period = width_.target_period();
    const std::int64_t periods = interior.size() / period;
    const Cursor step{width_.source_period() * channels_, period * channels_};

    // The links across rows, those along a row's interior, and their sums. Between them, the phases of a period have
    // each place in a window once at most.
    const std::int64_t most_across = depth_.place_extent() / width_.place_extent();
    std::vector<Link<T>> storage(most_across + (2 * width_.place_extent()) + depth_.place_extent());
    Link<T>* const across = storage.data();
    Link<T>* const along_interior = across + most_across;
    Link<T>* const along_border = along_interior + width_.place_extent();
    Link<T>* const sums = along_border + width_.place_extent();
    std::vector<View<Link<T>>> views(2 * period);
    View<Link<T>>* const along = views.data();
    View<Link<T>>* const phases = along + period;
    for (std::int64_t phase = 0, used = 0; phase < period && periods > 0; used += along[phase++].size()) {
      along[phase] = width_.list(interior.first + phase, along_interior + used);
    }

    std::int64_t y = begin % height_.targets();
    std::int64_t z = begin / height_.targets() % depth_.targets();
    std::int64_t image = begin / height_.targets() / depth_.targets();
    for (std::int64_t row = begin; row < end; ++row) {
      const View<Link<T>> lines = list_lines(z, y, across);
      for (std::int64_t x = 0; x < width_.targets();) {
        const bool inside = x == interior.first && periods > 0;
        const std::int64_t phase_count = inside ? period : 1;
        for (std::int64_t phase = 0, used = 0; phase < phase_count; used += phases[phase++].size()) {
          phases[phase] = add_all(lines, inside ? along[phase] : width_.list(x, along_border), sums + used);
        }
        const Cursor at{image * depth_.offset_extent(), ((row * width_.targets()) + x) * channels_};
        visit({phases, static_cast<std::size_t>(phase_count)}, Run{at, step, inside ? periods : 1, channels_});
        x = inside ? interior.last : x + 1;
      }
      if (++y < height_.targets()) continue;
      y = 0;
      if (++z < depth_.targets()) continue;
      z = 0;
      ++image;
    }
  }

 private:
  View<Link<T>> list_lines(std::int64_t z, std::int64_t y, Link<T>* storage) const {
    const Span planes = depth_.linked(z);
    const Span lines = height_.linked(y);
    std::size_t size = 0;
    for (std::int64_t plane = planes.first; plane < planes.last; ++plane) {
      const Link<T> outer = depth_.link(z, plane);
      for (std::int64_t line = lines.first; line < lines.last; ++line) storage[size++] = outer + height_.link(y, line);
    }
    return {storage, size};
  }

  static View<Link<T>> add_all(View<Link<T>> outer, View<Link<T>> inner, Link<T>* storage) {
    std::size_t size = 0;
    for (std::size_t i = 0; i < outer.size(); ++i) {
      for (std::size_t j = 0; j < inner.size(); ++j) storage[size++] = outer[i] + inner[j];
    }
    return {storage, size};
  }

  std::int64_t images_;
  std::int64_t channels_;
  AxisLinks<T, Towards> width_;
  AxisLinks<T, Towards> height_;
  AxisLinks<T, Towards> depth_;
};

}  // namespace ebb::detail
