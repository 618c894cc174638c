#include "shapes.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <ostream>

namespace ebb {

std::string to_string(const Shape& shape) { return detail::list_text(shape.begin(), shape.end()); }

std::ostream& operator<<(std::ostream& stream, const Shape& shape) { return stream << to_string(shape); }

namespace detail {

std::string list_text(const std::int64_t* begin, const std::int64_t* end) {
  std::string text = "(";
  for (const std::int64_t* next = begin; next != end; ++next) {
    if (next != begin) text += ", ";
    text += std::to_string(*next);
  }
  return text + ")";
}

void refuse_rank() {
  const std::string limit = std::to_string(Shape::max_rank);
  throw ShapeError("Shape", "more than " + limit + " axes", "a rank of " + limit + " at most");
}

void refuse_shape_index(std::size_t index, std::size_t rank) {
  throw ShapeError("Shape", "index " + std::to_string(static_cast<std::int64_t>(index)),
                   "one in [0, " + std::to_string(rank) + ")");
}

std::size_t element_count(const char* operation, const Shape& shape) {
  // Leaves room for a count of bytes, and for the sum of two such counts.
  constexpr std::int64_t limit = std::int64_t{1} << 58;
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw ShapeError(operation, "shape " + to_string(shape), "no negative extent");
    if (extent == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(count, extent, &count) || count > limit) {
      throw ShapeError(operation, "shape " + to_string(shape) + ", whose element count overflows",
                       "at most 2^58 elements");
    }
  }
  return empty ? 0 : static_cast<std::size_t>(count);
}

Axes axis_range(std::size_t first, std::size_t last) {
  Axes axes;
  for (std::size_t axis = first; axis < last; ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  return axes;
}

void check_same_shape(const char* operation, const Shape& first, const Shape& second) {
  if (first != second) {
    throw ShapeError(operation, "shapes " + to_string(first) + " and " + to_string(second), "equal shapes");
  }
}

void check_cotangent(const char* operation, const Shape& cotangent, const Shape& value) {
  if (cotangent != value) {
    throw ShapeError(operation, "a cotangent of shape " + to_string(cotangent),
                     "the result's shape, " + to_string(value));
  }
}

std::size_t resolve_axis(const char* operation, std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw ShapeError(operation, "axis " + std::to_string(axis),
                     rank == 0 ? "a tensor with an axis, not one of rank 0"
                               : "an axis in [" + std::to_string(-count) + ", " + std::to_string(count) + ")");
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

Axes resolve_axes(const char* operation, const Axes& axes, std::size_t rank) {
  Axes resolved;
  for (const std::int64_t given : axes) {
    const auto axis = static_cast<std::int64_t>(resolve_axis(operation, given, rank));
    if (std::find(resolved.begin(), resolved.end(), axis) != resolved.end()) {
      throw ShapeError(operation, "axes " + to_string(axes) + ", which repeat axis " + std::to_string(axis),
                       "each axis once at most");
    }
    resolved.push_back(axis);
  }
  return resolved;
}

Shape slice(const Shape& shape, std::size_t first, std::size_t last) {
  Shape part;
  for (std::size_t axis = first; axis < last; ++axis) part.push_back(shape[axis]);
  return part;
}

std::int64_t product(const Shape& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return common_shape(b, a);
  Shape common = a;
  for (std::size_t axis = 0; axis < b.size(); ++axis) {
    std::int64_t& extent = common[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
    if (b[axis] != 1 && b[axis] != extent) return std::nullopt;
  }
  return common;
}

Shape broadcast_shapes(const char* operation, const Shape& a, const Shape& b) {
  if (const std::optional<Shape> common = common_shape(a, b)) return *common;
  throw ShapeError(operation, "shapes " + to_string(a) + " and " + to_string(b),
                   "shapes that broadcast: counted from the last axis, extents that are equal or 1");
}

}  // namespace detail
}  // namespace ebb
