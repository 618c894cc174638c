// What the rules for tensors make their closures of.
#pragma once

#include <ebb/rule.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/layout.h>

#include <utility>

namespace ebb::derivatives {

/// For a function that works element by element. Its derivative is its own transpose, so one closure serves both modes.
template <class Value, class Closure>
auto with_diagonal(Value value, const Closure& closure) {
  return with_derivatives(std::move(value), closure, closure);
}

/// The sum of the terms that a differential's two tangents give, broadcast to the result's shape. One is wanted at
/// least.
template <class First, class Second>
auto sum_of_wanted(Wanted wanted, const Shape& shape, const First& first, const Second& second) {
  const auto total = !wanted[1] ? first() : !wanted[0] ? second() : first() + second();
  return total.shape() == shape ? total : ebb::detail::broadcast_to(total, shape);
}

}  // namespace ebb::derivatives
