// The lesser and the greater of two scalars, with a stated choice of operand on a tie and on a NaN.
#pragma once

#include <ebb/attributes.h>

#include <type_traits>

namespace ebb {
namespace detail {

template <class T>
using IfArithmetic = std::enable_if_t<std::is_arithmetic_v<T>, bool>;

template <class A, class B>
using IfMixedArithmetic =
    std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B> && !std::is_same_v<A, B>, bool>;

/// Unlike std::isnan, usable in a constant expression.
template <class T>
constexpr bool is_not_a_number(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

// A test of constants keeps its side of a tie, whatever other kinks there are on the same values.
template <class T>
constexpr bool minimum_is_first([[no_derivative]] T a, [[no_derivative]] T b) {
  return a <= b || is_not_a_number(b);
}

template <class T>
constexpr bool maximum_is_first([[no_derivative]] T a, [[no_derivative]] T b) {
  return a > b || is_not_a_number(b);
}

}  // namespace detail

/// The lesser operand, skipping a NaN. On a tie it is the first, which then takes the whole derivative.
template <class T, detail::IfArithmetic<T> = true>
constexpr T minimum(T a, T b) {
  return detail::minimum_is_first(a, b) ? a : b;
}

/// The greater operand, skipping a NaN. On a tie it is the second, so that minimum + maximum pays each operand once.
template <class T, detail::IfArithmetic<T> = true>
constexpr T maximum(T a, T b) {
  return detail::maximum_is_first(a, b) ? a : b;
}

/// Operands of different types convert as they would in `a + b`.
template <class A, class B, detail::IfMixedArithmetic<A, B> = true>
constexpr std::common_type_t<A, B> minimum(A a, B b) {
  using Common = std::common_type_t<A, B>;
  return ebb::minimum(static_cast<Common>(a), static_cast<Common>(b));
}

template <class A, class B, detail::IfMixedArithmetic<A, B> = true>
constexpr std::common_type_t<A, B> maximum(A a, B b) {
  using Common = std::common_type_t<A, B>;
  return ebb::maximum(static_cast<Common>(a), static_cast<Common>(b));
}

}  // namespace ebb
