// The by-value operators for a lambda or any other object that can be called. What it captures counts as constant.
#pragma once

#include <ebb/by_value.h>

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

template <class Callable, class... Arguments, detail::IfCallable<Callable> = true>
static auto value_and_gradient(Callable&& callable, Arguments&&... arguments) {
  return ebb::value_and_gradient<detail::kCallOf<std::remove_reference_t<Callable>, void, Arguments...>>(
      callable, std::forward<Arguments>(arguments)...);
}

template <class Callable, class... Arguments, detail::IfCallable<Callable> = true>
static auto gradient(Callable&& callable, Arguments&&... arguments) {
  return std::move(ebb::value_and_gradient(callable, std::forward<Arguments>(arguments)...).second);
}

template <class Callable, class... Arguments, detail::IfCallable<Callable> = true>
static auto value_with_pullback(Callable&& callable, Arguments&&... arguments) {
  return ebb::value_with_pullback<detail::kCallOf<std::remove_reference_t<Callable>, void, Arguments...>>(
      callable, std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
