// A model is the mathematics of a special function, apart from any library's spelling of it. It is a class with
//
//   template <class N> static N slope(std::size_t axis, const N& y, const Point<N, Count>& x);
//
// which gives the partial derivative along an axis at x, where the function's value is y. N is a floating type or a
// dual number, so the same code gives every order, and Ebb never has to differentiate it. A model that another one
// calls also has a `value`, of floating arguments.
//
// A mixed derivative takes the slope along the last of its axes, so the axes with closed forms come last.
#pragma once

#include <ebb/derivatives/models/dual.h>

#include <array>
#include <cstddef>
#include <tuple>

namespace ebb::models {

template <class N, std::size_t Count>
using Point = std::array<N, Count>;

/// The point, moving at unit speed along the axis.
template <class N, std::size_t Count>
Point<Dual<N>, Count> seed(const Point<N, Count>& x, std::size_t axis) {
  Point<Dual<N>, Count> moving;
  for (std::size_t i = 0; i < Count; ++i) moving[i] = {x[i], N(i == axis ? 1 : 0)};
  return moving;
}

/// The slope of a formula, which must take no short cut at any value.
template <class N, std::size_t Count, class Formula>
N differentiate(std::size_t axis, const Point<N, Count>& x, const Formula& formula) {
  return std::apply(formula, seed(x, axis)).tangent;
}

/// The function of dual numbers, from its value at their real parts, by the chain rule.
template <class Model, class N, std::size_t Count>
N extend(Real<N> y, [[maybe_unused]] const Point<N, Count>& x) {
  if constexpr (kIsReal<N>) {
    return y;
  } else {
    Point<decltype(N::value), Count> at;
    for (std::size_t i = 0; i < Count; ++i) at[i] = x[i].value;
    N result(extend<Model>(y, at), 0);
    for (std::size_t i = 0; i < Count; ++i)
      if (!is_zero(x[i].tangent)) result.tangent += scale(x[i].tangent, Model::slope(i, result.value, at));
    return result;
  }
}

template <class Model, class N, class... Rest>
N call(const N& first, const Rest&... rest) {
  return extend<Model>(Model::value(real(first), real(rest)...), Point<N, 1 + sizeof...(Rest)>{first, rest...});
}

/// How often to differentiate along each axis, as a hexadecimal digit for each.
using Orders = unsigned;

constexpr Orders once_along(std::size_t axis) { return 1U << (4 * axis); }

/// `Order` is the sum of the `orders`.
template <class Model, int Order, class N, std::size_t Count>
N derivative(Orders orders, Real<N> y, const Point<N, Count>& x) {
  std::size_t axis = 0;
  while (axis + 1 < Count && orders % once_along(axis + 1) == 0) ++axis;
  if constexpr (Order == 1)
    return Model::slope(axis, extend<Model>(y, x), x);
  else
    return derivative<Model, Order - 1>(orders - once_along(axis), y, seed(x, axis)).tangent;
}

/// The argument `Unknown` at which the function takes a given value. That value stands in its place.
template <class Model, std::size_t Unknown>
struct Inverse {
  template <class N, std::size_t Count>
  static N slope(std::size_t axis, const N& root, Point<N, Count> x) {
    const N target = x[Unknown];
    x[Unknown] = root;
    const N reciprocal = 1 / Model::slope(Unknown, target, x);
    return axis == Unknown ? reciprocal : -scale(Model::slope(axis, target, x), reciprocal);
  }
};

}  // namespace ebb::models
