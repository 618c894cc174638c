// What a custom derivative, marked [[derivative_of(f)]], is written with.
#pragma once

#include <ebb/attributes.h>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ebb {

/// A value, and the function that takes its cotangent to those of the inputs it was computed from.
template <class Value, class Pullback>
struct WithPullback {
  Value value;
  Pullback pullback;
};

template <class Pullback>
struct WithPullback<void, Pullback> {
  Pullback pullback;
};

/// The result of a rule. `pullback` returns one derivative for each differentiable parameter: bare for one parameter,
/// in a std::tuple for several.
template <class Value, class Pullback>
constexpr WithPullback<Value, Pullback> with_pullback(Value value, Pullback pullback) {
  return {std::move(value), std::move(pullback)};
}

/// For a function that returns nothing. The pullback takes no cotangent.
template <class Pullback>
constexpr WithPullback<void, Pullback> with_pullback(Pullback pullback) {
  return {std::move(pullback)};
}

/// The optional second parameter of a pullback over tensors or containers: which of its derivatives will be used.
/// The pullback may return a default-constructed value for each of the others.
class Wanted {
 public:
  constexpr Wanted() = default;
  constexpr explicit Wanted(unsigned long long mask) : mask_(mask) {}
  /// `index` counts differentiable parameters only.
  constexpr bool operator[](std::size_t index) const { return (mask_ >> index & 1U) != 0; }

 private:
  unsigned long long mask_ = ~0ULL;
};

/// Limits a rule template to the floating-point overloads of its function: `template <class T, IfFloating<T> = true>`.
template <class T>
using IfFloating = std::enable_if_t<std::is_floating_point_v<T>, bool>;

}  // namespace ebb
