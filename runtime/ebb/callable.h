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

template <class Callable, class... Parameters>
auto call_object(Callable& callable, const Parameters&... arguments) {
  return callable(arguments...);
}

/// The function that is differentiated, which takes the object first. Where the object has one call operator, that
/// says how the arguments convert; a generic one takes them as they are.
template <class Callable, class, class... Arguments>
inline constexpr auto kCallOf =
    &call_object<Callable, std::decay_t<const typename Unselected<Bare<Arguments>>::Type>...>;
template <class Callable, class... Arguments>
inline constexpr auto kCallOf<Callable, std::void_t<decltype(&Callable::operator())>, Arguments...> =
    &Callable::operator();

template <class Callable>
using IfCallable = std::enable_if_t<std::is_class_v<Bare<Callable>>, bool>;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EBB_FOR_CALLABLES(name)                                                               \
  template <class Callable, class... Arguments, detail::IfCallable<Callable> = true>          \
  static auto name(Callable&& callable, Arguments&&... arguments) {                           \
    return ebb::name<detail::kCallOf<std::remove_reference_t<Callable>, void, Arguments...>>( \
        callable, std::forward<Arguments>(arguments)...);                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

EBB_FOR_CALLABLES(gradient)
EBB_FOR_CALLABLES(value_and_gradient)
EBB_FOR_CALLABLES(value_with_pullback)
EBB_FOR_CALLABLES(forward)
EBB_FOR_CALLABLES(value_with_differential)
EBB_FOR_CALLABLES(jacobian)
EBB_FOR_CALLABLES(value_and_jacobian)
EBB_FOR_CALLABLES(hessian)
EBB_FOR_CALLABLES(hessian_vector_product)

#undef EBB_FOR_CALLABLES

}  // namespace ebb
