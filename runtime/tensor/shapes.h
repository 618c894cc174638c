// Shape arithmetic that several operations share.
#pragma once

#include <ebb/tensor/shape.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace ebb::detail {

/// As in `(2, 3)`.
std::string list_text(const std::int64_t* begin, const std::int64_t* end);

/// Takes an axis in `[-rank, rank)` to `[0, rank)`.
std::size_t resolve_axis(const char* operation, std::int64_t axis, std::size_t rank);

/// Resolves each axis, and refuses a repeat.
Axes resolve_axes(const char* operation, const Axes& axes, std::size_t rank);

/// The extents from axis `first` up to, but without, `last`.
Shape slice(const Shape& shape, std::size_t first, std::size_t last);

/// For extents taken from a shape that `element_count` has accepted.
std::int64_t product(const Shape& extents);

/// The shape that both broadcast to, if there is one.
std::optional<Shape> common_shape(const Shape& a, const Shape& b);

/// `common_shape`, or an error.
Shape broadcast_shapes(const char* operation, const Shape& a, const Shape& b);

}  // namespace ebb::detail
