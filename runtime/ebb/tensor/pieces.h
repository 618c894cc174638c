// Cutting a tensor into pieces along an axis, and joining pieces.
#pragma once

#include <ebb/tensor/tensor.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace ebb {
namespace detail {

/// How a whole and its pieces correspond.
struct Partition {
  Shape whole;
  std::size_t axis = 0;
  std::vector<std::int64_t> sizes;  ///< Of the pieces, along the axis.
  bool stacked = false;             ///< The sizes are all 1, and the pieces lack the axis.
};

[[no_derivative]] std::vector<std::int64_t> equal_sizes(const Shape& whole, std::int64_t count, std::int64_t axis);
[[no_derivative]] Partition plan_split(const Shape& whole, const std::vector<std::int64_t>& sizes, std::int64_t axis);
[[no_derivative]] Partition plan_unstack(const Shape& whole, std::int64_t axis);

template <class T>
Partition plan_concat(const std::vector<Tensor<T>>& pieces, std::int64_t axis);

template <class T>
Partition plan_stack(const std::vector<Tensor<T>>& pieces, std::int64_t axis);

template <class T>
std::vector<Tensor<T>> cut(const Tensor<T>& whole, const Partition& partition);

/// A null piece counts as zeros.
template <class T>
Tensor<T> join(const std::vector<Tensor<T>>& pieces, const Partition& partition);

template <class T>
void check_cotangents(const char* operation, const std::vector<Tensor<T>>& cotangents, const Partition& partition);

}  // namespace detail

/// `sizes` add up to the extent of the axis, and may be zero.
template <class T>
std::vector<Tensor<T>> split_sizes(const Tensor<T>& x, const std::vector<std::int64_t>& sizes, std::int64_t axis = 0) {
  return detail::cut(x, detail::plan_split(x.shape(), sizes, axis));
}

template <class T, class Range, detail::IfIntegers<Range> = true>
std::vector<Tensor<T>> split_sizes(const Tensor<T>& x, const Range& sizes, std::int64_t axis = 0) {
  const std::vector<std::int64_t> widened(std::begin(sizes), std::end(sizes));
  return split_sizes(x, widened, axis);
}

/// `count` divides the extent of the axis.
template <class T>
std::vector<Tensor<T>> split(const Tensor<T>& x, std::int64_t count, std::int64_t axis = 0) {
  return split_sizes(x, detail::equal_sizes(x.shape(), count, axis), axis);
}

/// One piece for each index along the axis, which the pieces lack.
template <class T>
std::vector<Tensor<T>> unstack(const Tensor<T>& x, std::int64_t axis = 0) {
  return detail::cut(x, detail::plan_unstack(x.shape(), axis));
}

template <class T>
Tensor<T> concat(const std::vector<Tensor<T>>& pieces, std::int64_t axis = 0) {
  return detail::join(pieces, detail::plan_concat(pieces, axis));
}

template <class T>
Tensor<T> concat(std::initializer_list<Tensor<T>> pieces, std::int64_t axis = 0) {
  return concat(std::vector<Tensor<T>>(pieces), axis);
}

/// Joins pieces of one shape along a new axis.
template <class T>
Tensor<T> stack(const std::vector<Tensor<T>>& pieces, std::int64_t axis = 0) {
  return detail::join(pieces, detail::plan_stack(pieces, axis));
}

template <class T>
Tensor<T> stack(std::initializer_list<Tensor<T>> pieces, std::int64_t axis = 0) {
  return stack(std::vector<Tensor<T>>(pieces), axis);
}

}  // namespace ebb
