// Shapes and lists of axes, and the error that a bad one gives.
#pragma once

#include <ebb/attributes.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ebb {

/// A bad shape or argument. The message names the operation, what it got and what it expected.
class ShapeError : public std::invalid_argument {
 public:
  ShapeError(const std::string& operation, const std::string& got, const std::string& expected)
      : std::invalid_argument("ebb::" + operation + ": got " + got + ", expected " + expected) {}
};

namespace detail {

template <class I>
using IfInteger = std::enable_if_t<std::is_integral_v<I>, bool>;

template <class Range>
using IfIntegers = IfInteger<std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>>;

/// Lets one braced list mix `int` and `std::size_t`, which would otherwise be a narrowing error.
struct AnyInteger {
  template <class I, IfInteger<I> = true>
  constexpr AnyInteger(I integer) : value(static_cast<std::int64_t>(integer)) {}
  std::int64_t value;
};

[[noreturn]] [[no_derivative]] void refuse_rank();
[[noreturn]] [[no_derivative]] void refuse_shape_index(std::size_t index, std::size_t rank);

}  // namespace detail

/// One integer for each axis: the extents of a tensor or of a window, or strides. Never allocates.
class Shape {
 public:
  using value_type = std::int64_t;
  using const_iterator = const std::int64_t*;
  static constexpr std::size_t max_rank = 8;

  Shape() = default;
  Shape(std::initializer_list<detail::AnyInteger> extents) {
    for (const detail::AnyInteger extent : extents) push_back(extent.value);
  }
  template <class Range, detail::IfIntegers<Range> = true>
  Shape(const Range& extents) {
    for (const auto extent : extents) push_back(static_cast<std::int64_t>(extent));
  }
  template <class I, detail::IfInteger<I> = true>
  operator std::vector<I>() const {
    return std::vector<I>(begin(), end());
  }

  std::size_t size() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  const std::int64_t* begin() const { return extents_.data(); }
  const std::int64_t* end() const { return extents_.data() + rank_; }
  std::int64_t operator[](std::size_t axis) const { return extents_[checked(axis)]; }
  std::int64_t& operator[](std::size_t axis) { return extents_[checked(axis)]; }
  std::int64_t back() const { return (*this)[rank_ - 1]; }

  void push_back(std::int64_t extent) {
    if (rank_ == max_rank) detail::refuse_rank();
    extents_[rank_++] = extent;
  }

  friend bool operator==(const Shape& a, const Shape& b) { return a.rank_ == b.rank_ && a.extents_ == b.extents_; }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  std::size_t checked(std::size_t axis) const {
    if (axis >= rank_) detail::refuse_shape_index(axis, rank_);
    return axis;
  }

  std::array<std::int64_t, max_rank> extents_{};  // Zero past the rank.
  std::size_t rank_ = 0;
};

/// One axis, a braced list or a container of them, each in `[-rank, rank)`.
class Axes : public Shape {
 public:
  Axes() = default;
  Axes(std::initializer_list<detail::AnyInteger> axes) : Shape(axes) {}
  template <class I, detail::IfInteger<I> = true>
  Axes(I axis) : Shape{axis} {}
  template <class Range, detail::IfIntegers<Range> = true>
  Axes(const Range& axes) : Shape(axes) {}
};

/// As in `(2, 3)`.
[[no_derivative]] std::string to_string(const Shape& shape);
[[no_derivative]] std::ostream& operator<<(std::ostream& stream, const Shape& shape);

namespace detail {

/// Refuses a negative extent, and extents whose product overflows even where another of them is zero.
[[no_derivative]] std::size_t element_count(const char* operation, const Shape& shape);

/// The axes from `first` up to, but without, `last`.
[[no_derivative]] Axes axis_range(std::size_t first, std::size_t last);

[[no_derivative]] void check_same_shape(const char* operation, const Shape& first, const Shape& second);
[[no_derivative]] void check_cotangent(const char* operation, const Shape& cotangent, const Shape& value);

}  // namespace detail
}  // namespace ebb
