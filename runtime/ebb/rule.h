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

/// A value, and the function that takes the tangents of the inputs to its own.
template <class Value, class Differential>
struct WithDifferential {
  Value value;
  Differential differential;
};

template <class Differential>
struct WithDifferential<void, Differential> {
  Differential differential;
};

/// The forward-mode twin of with_pullback(). `differential` takes one tangent for each differentiable parameter.
template <class Value, class Differential>
constexpr WithDifferential<Value, Differential> with_differential(Value value, Differential differential) {
  return {std::move(value), std::move(differential)};
}

template <class Differential>
constexpr WithDifferential<void, Differential> with_differential(Differential differential) {
  return {std::move(differential)};
}

template <class Value, class Differential, class Pullback>
struct WithDerivatives {
  Value value;
  Differential differential;
  Pullback pullback;
};

template <class Differential, class Pullback>
struct WithDerivatives<void, Differential, Pullback> {
  Differential differential;
  Pullback pullback;
};

/// Both twins, from one rule.
template <class Value, class Differential, class Pullback>
constexpr WithDerivatives<Value, Differential, Pullback> with_derivatives(Value value, Differential differential,
                                                                          Pullback pullback) {
  return {std::move(value), std::move(differential), std::move(pullback)};
}

template <class Differential, class Pullback>
constexpr WithDerivatives<void, Differential, Pullback> with_derivatives(Differential differential, Pullback pullback) {
  return {std::move(differential), std::move(pullback)};
}

namespace detail {

template <class Made, class = void>
inline constexpr bool kHasPullback = false;
template <class Made>
inline constexpr bool kHasPullback<Made, std::void_t<decltype(Made::pullback)>> = true;

template <class Made, class = void>
inline constexpr bool kHasDifferential = false;
template <class Made>
inline constexpr bool kHasDifferential<Made, std::void_t<decltype(Made::differential)>> = true;

}  // namespace detail

/// The optional last parameter of a closure over tensors or containers. For a pullback: which of its derivatives will
/// be used; it may return a default-constructed value for each of the others. For a differential: which of its tangents
/// may not be zero; a tensor that is zero is then passed as a null one.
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
