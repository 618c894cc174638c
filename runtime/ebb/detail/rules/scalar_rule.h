// Takes apart what a scalar rule returns. The tool instantiates this, and inlines it.
#pragma once

#include <ebb/rule.h>

namespace ebb::detail {

template <class Derivatives, std::size_t Count, class = void>
inline constexpr bool kIsDerivativeList = Count == 1 && std::is_arithmetic_v<Derivatives>;
template <class Derivatives, std::size_t Count>
inline constexpr bool
    kIsDerivativeList<Derivatives, Count, std::enable_if_t<std::tuple_size<Derivatives>::value == Count>> = true;

template <class Pullback, class Value, std::size_t Count, class = void>
inline constexpr bool kIsPullback = false;
template <class Pullback, class Value, std::size_t Count>
inline constexpr bool
    kIsPullback<Pullback, Value, Count, std::enable_if_t<std::is_invocable_v<const Pullback&, Value>>> =
        kIsDerivativeList<std::decay_t<std::invoke_result_t<const Pullback&, Value>>, Count>;

template <class Made, class Value, class... Inputs>
constexpr bool pullback_fits() {
  if constexpr (kHasPullback<Made>) return kIsPullback<decltype(Made::pullback), Value, sizeof...(Inputs)>;
  return true;
}

template <class Made, class Value, class... Inputs>
constexpr bool differential_fits() {
  if constexpr (kHasDifferential<Made>)
    return std::is_invocable_r_v<Value, const decltype(Made::differential)&, Inputs...>;
  return true;
}

template <class Made, class Value, class... Inputs>
struct ScalarRule {
  enum : bool {
    kPullbackFits = pullback_fits<Made, Value, Inputs...>(),
    kDifferentialFits = differential_fits<Made, Value, Inputs...>(),
  };

  static Value value(const Made& made) { return static_cast<Value>(made.value); }

  static Value push(const Made& made, Inputs... tangents) { return static_cast<Value>(made.differential(tangents...)); }

  static void pull(const Made& made, Value cotangent, Inputs*... derivatives) {
    unpack(made.pullback(cotangent), std::index_sequence_for<Inputs...>(), derivatives...);
  }

  template <class Given, std::size_t... I>
  static void unpack([[maybe_unused]] const Given& given, std::index_sequence<I...> /*indices*/,
                     Inputs*... derivatives) {
    if constexpr (std::is_arithmetic_v<Given>)
      ((*derivatives = static_cast<Inputs>(given)), ...);
    else
      ((*derivatives = static_cast<Inputs>(std::get<I>(given))), ...);
  }
};

}  // namespace ebb::detail
