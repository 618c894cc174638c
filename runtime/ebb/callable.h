// The operators that return derivatives, for a lambda or any other object that can be called. What it captures counts
// as constant.
#pragma once

#include <ebb/differential.h>
#include <ebb/hessian_product.h>
#include <ebb/jacobian.h>

namespace ebb {
namespace detail {

template <class Argument>
struct Unselected {
  using Type = Argument;
};
template <class T>
struct Unselected<Selected<T>> {
  using Type = Bare<T>;
};

template <class T>
struct Unselected<ActiveArgument<T>> {
  using Type = Bare<T>;
};
template <class T>
struct Unselected<DirectedArgument<T>> : Unselected<ActiveArgument<T>> {};
template <class T, bool IsInput, bool IsOutput>
struct Unselected<Elements<T, IsInput, IsOutput>> {
  using Type = T*;
};

template <class Argument>
using Unwrapped = std::decay_t<const typename Unselected<Bare<Argument>>::Type>;

template <class Callable, class... Parameters>
auto call_object(Callable& callable, const Parameters&... arguments) {
  return callable(arguments...);
}

/// The function that is differentiated, which takes the object first. Where the object has one call operator, that
/// says how the arguments convert; a generic one takes them as they are.
template <class Callable, class, class... Arguments>
inline constexpr auto kCallOf = &call_object<Callable, Unwrapped<Arguments>...>;
template <class Callable, class... Arguments>
inline constexpr auto kCallOf<Callable, std::void_t<decltype(&Callable::operator())>, Arguments...> =
    &Callable::operator();

// A Tensor among its arguments lets a call of the user's own `forward` or `hessian` find these overloads too. So they
// take only what is meant for them.
template <class Callable, class, class... Arguments>
struct IsCallable
    : std::conjunction<std::is_class<Callable>, std::is_invocable<Callable&, const Unwrapped<Arguments>&...>> {};
template <class Callable, class... Arguments>
struct IsCallable<Callable, std::void_t<decltype(&Callable::operator())>, Arguments...> : std::true_type {};

template <bool NeedsActive, class Callable, class... Arguments>
using IfCallable = std::enable_if_t<
    std::conjunction_v<
        std::bool_constant<(!NeedsActive || ... ||
                            !std::is_same_v<typename Unselected<Bare<Arguments>>::Type, Bare<Arguments>>)>,
        IsCallable<std::remove_reference_t<Callable>, void, Arguments...>>,
    bool>;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EBB_FOR_CALLABLES(name, needs_active)                                                                    \
  template <class Callable, class... Arguments, detail::IfCallable<needs_active, Callable, Arguments...> = true> \
  static auto name(Callable&& callable, Arguments&&... arguments) {                                              \
    return ebb::name<detail::kCallOf<std::remove_reference_t<Callable>, void, Arguments...>>(                    \
        callable, std::forward<Arguments>(arguments)...);                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

EBB_FOR_CALLABLES(gradient, false)
EBB_FOR_CALLABLES(value_and_gradient, false)
EBB_FOR_CALLABLES(value_with_pullback, false)
EBB_FOR_CALLABLES(forward, true)
EBB_FOR_CALLABLES(value_with_differential, false)
EBB_FOR_CALLABLES(jacobian, false)
EBB_FOR_CALLABLES(value_and_jacobian, false)
EBB_FOR_CALLABLES(hessian, false)
EBB_FOR_CALLABLES(hessian_vector_product, true)

#undef EBB_FOR_CALLABLES

}  // namespace ebb
