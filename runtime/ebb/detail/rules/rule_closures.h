// How the closures of a rule that is not from scalars to a scalar are called, and what they must give.
#pragma once

#include <ebb/rule.h>

namespace ebb::detail {

/// A scalar's derivative may be of any arithmetic type.
template <class T>
using Promoted = std::conditional_t<std::is_arithmetic_v<T>, double, T>;

template <class Given, class... Inputs>
inline constexpr bool kAreDerivatives = std::is_void_v<Given> && sizeof...(Inputs) == 0;
template <class Given, class Input>
inline constexpr bool kAreDerivatives<Given, Input> = std::is_same_v<Promoted<Given>, Promoted<Input>>;
template <template <class...> class List, class... Given, class First, class Second, class... Rest>
inline constexpr bool kAreDerivatives<List<Given...>, First, Second, Rest...> =
    std::is_same_v<std::tuple<Promoted<Given>...>, std::tuple<Promoted<First>, Promoted<Second>, Promoted<Rest>...>>;

struct NotCallable {};

template <class Closure, class... Given>
auto call_closure(const Closure& closure, [[maybe_unused]] Wanted wanted, Given&&... given) {
  if constexpr (std::is_invocable_v<const Closure&, Given..., Wanted>)
    return closure(std::forward<Given>(given)..., wanted);
  else if constexpr (std::is_invocable_v<const Closure&, Given...>)
    return closure(std::forward<Given>(given)...);
  else
    return NotCallable();
}

template <class Closure, class Given>
inline constexpr bool kTakesWanted = false;
template <class Closure, class... Given>
inline constexpr bool kTakesWanted<Closure, std::tuple<Given...>> =
    std::is_invocable_v<const Closure&, Given..., Wanted>;

/// The result of a function as a tuple: empty where it has no derivative.
template <class Cotangent>
using OutputsOf = std::conditional_t<std::is_void_v<Cotangent>, std::tuple<>, std::tuple<Cotangent>>;

template <class To, class Derivatives, std::size_t... I>
To convert_each(Derivatives&& derivatives, std::index_sequence<I...> /*indices*/) {
  return To(static_cast<std::tuple_element_t<I, To>>(std::move(std::get<I>(derivatives)))...);
}

/// Calls a closure with the elements of one tuple. Gives what it returns as another, of type `To`.
template <class To, class Closure, class From>
To apply_closure(const Closure& closure, Wanted wanted, From from) {
  const auto call = [&](auto&... given) { return call_closure(closure, wanted, std::move(given)...); };
  if constexpr (std::tuple_size_v<To> == 0)
    return std::apply(call, from), To();
  else if constexpr (std::tuple_size_v<To> == 1)
    return To(static_cast<std::tuple_element_t<0, To>>(std::apply(call, from)));
  else
    return convert_each<To>(std::apply(call, from), std::make_index_sequence<std::tuple_size_v<To>>());
}

template <class Closure, class From, class To>
inline constexpr bool kMaps = false;
template <class Closure, class... From, class... To>
inline constexpr bool kMaps<Closure, std::tuple<From...>, std::tuple<To...>> =
    kAreDerivatives<decltype(call_closure(std::declval<const Closure&>(), Wanted(), std::declval<From>()...)), To...>;

template <class Made, class Inputs, class Outputs>
constexpr bool pullback_maps() {
  if constexpr (kHasPullback<Made>) return kMaps<decltype(Made::pullback), Outputs, Inputs>;
  return true;
}

template <class Made, class Inputs, class Outputs>
constexpr bool differential_maps() {
  if constexpr (kHasDifferential<Made>) return kMaps<decltype(Made::differential), Inputs, Outputs>;
  return true;
}

/// Lets the tool check a rule's closures. `Cotangent` is void where the result has no derivative.
template <class Made, class Cotangent, class... Inputs>
struct GeneralRule {
  enum : bool {
    kPullbackFits = pullback_maps<Made, std::tuple<Inputs...>, OutputsOf<Cotangent>>(),
    kDifferentialFits = differential_maps<Made, std::tuple<Inputs...>, OutputsOf<Cotangent>>(),
  };
};

}  // namespace ebb::detail
