// Conversion between element types.
#pragma once

#include <ebb/tensor/tensor.h>

#include <cstdint>
#include <type_traits>

namespace ebb {
namespace detail {

/// Names the target type in a parameter, where a rule can deduce it.
template <class T>
struct ElementType {};

template <class To, class From>
Tensor<To> convert(const Tensor<From>& x, ElementType<To> to);

template <class From>
[[no_derivative]] Tensor<std::int32_t> truncate(const Tensor<From>& x);

}  // namespace detail

/// Rounds to the nearest floating value. To an integer it truncates, refuses NaN and overflow, and has no derivative.
template <class To, class From>
Tensor<To> cast(const Tensor<From>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (std::is_integral_v<To>) {
    return detail::truncate(x);
  } else {
    return detail::convert(x, detail::ElementType<To>{});
  }
}

}  // namespace ebb
