// The functions that are differentiated for a Jacobian or a Hessian: see ports.h.
//
// Each takes an array for the outputs that are not passed on as pointers to the matrix's type, the Share of each port
// and then that of the result, and the ports.
#pragma once

#include <ebb/detail/jacobians/ports.h>
#include <ebb/in_place.h>

namespace ebb::detail {

/// A result whose size only the run can tell, with its floating values.
template <class Result, class T>
struct Flattened {
  Result value;
  std::vector<T> flat;
};

/// What is known at compile time of a function and its ports. `T` is the type of the matrix.
template <auto F, class T, class... Ports>
struct FlatTraits {
  using Result = ResultOf<F>;
  static constexpr std::size_t kInputs = (std::size_t{Ports::kIsInput} + ... + 0);
  static constexpr bool kRowsAreResult = !(Ports::kIsOutput || ...);
  static constexpr bool kIsDirect =
      ((!(Ports::kIsInput || Ports::kIsOutput) || std::is_same_v<typename Ports::Element, T>) && ...);
  static constexpr bool kIsSized =
      !kRowsAreResult || (std::is_trivially_destructible_v<Result> && std::is_default_constructible_v<Result>);
  using Returned = std::conditional_t<kIsSized, Result, Flattened<Result, T>>;

  static_assert(kInputs > 0,
                "ebb: no argument is differentiated; wrap an object of your own class in ebb::wrt, or a "
                "pointer and its element count");
  static_assert(!kRowsAreResult || kMayHoldFloats<Result>,
                "ebb: the function's result has no derivative; wrap the arguments that it writes in ebb::output");
};

template <auto F, class... Ports>
static ResultOf<F> call_with_ports(typename Ports::Type... arguments) {
  return call_any<F>(Ports::given(static_cast<typename Ports::Type>(arguments))...);
}

template <class Port, class T, class Argument>
void gather_if_output([[maybe_unused]] T* results, [[maybe_unused]] const Share& share,
                      [[maybe_unused]] const Argument& argument) {
  if constexpr (Port::kIsOutput) Port::gather(argument, results + share.first_row, share.rows);
}

/// Calls the function, and gives its result as it is.
template <auto F, class T, class... Ports>
static ResultOf<F> gathering_call([[maybe_unused]] T* results, [[maybe_unused]] const Share* shares,
                                  typename Ports::Type... arguments) {
  using Traits = FlatTraits<F, T, Ports...>;
  [[maybe_unused]] const auto gather = [&] { (gather_if_output<Ports>(results, *shares++, arguments), ...); };
  if constexpr (Traits::kIsDirect || Traits::kRowsAreResult) {
    return call_with_ports<F, Ports...>(static_cast<typename Ports::Type>(arguments)...);
  } else if constexpr (std::is_void_v<ResultOf<F>>) {
    call_with_ports<F, Ports...>(static_cast<typename Ports::Type>(arguments)...);
    gather();
  } else {
    ResultOf<F> result = call_with_ports<F, Ports...>(static_cast<typename Ports::Type>(arguments)...);
    gather();
    return result;
  }
}

template <class T>
T as_constant([[no_derivative]] T value) {
  return value;
}

/// Its Jacobian is that of the function.
template <auto F, class T, class... Ports>
static typename FlatTraits<F, T, Ports...>::Returned flat_call(T* results, const Share* shares,
                                                               typename Ports::Type... arguments) {
  using Traits = FlatTraits<F, T, Ports...>;
  using Result = ResultOf<F>;
  if constexpr (!Traits::kRowsAreResult && !std::is_floating_point_v<Result>) {
    return gathering_call<F, T, Ports...>(results, shares, static_cast<typename Ports::Type>(arguments)...);
  } else {
    Result result = gathering_call<F, T, Ports...>(results, shares, static_cast<typename Ports::Type>(arguments)...);
    if constexpr (Traits::kRowsAreResult && Traits::kIsSized)
      gather_exactly(result, results, shares[sizeof...(Ports)].rows);
    if constexpr (!Traits::kIsSized) {
      std::vector<T> flat(count_parameters(result));
      transport<Transport::Gather>(std::as_const(result), flat.data());
      return {std::move(result), std::move(flat)};
    } else if constexpr (std::is_floating_point_v<Result>) {
      return as_constant(result);
    } else {
      return result;
    }
  }
}

/// Where the inner derivative of a Hessian puts the gradient for one port. Unless it goes straight to the flat array,
/// that is an object apart, so that the tool can tell it from the argument.
template <class Port, bool IsDirect, bool IsInput = Port::kIsInput>
struct InnerGradient {
  using Type = typename Port::Type;

  InnerGradient(Type /*argument*/, const Share& /*share*/) {}

  template <class T>
  static decltype(auto) paired(Type argument, [[maybe_unused]] T* flat, [[maybe_unused]] const Share& share) {
    if constexpr (IsInput)
      return ActiveArgument<Type, true>{argument, flat + share.first_column, share.columns};
    else
      return static_cast<Type>(argument);
  }

  template <class T>
  static void finish(T* /*flat*/, const Share& /*share*/) {}
};

template <class Port>
struct InnerGradient<Port, false, true> {
  using Type = typename Port::Type;

  InnerGradient(Type argument, const Share& share) : slopes(Port::zeros_for(argument, share.columns)) {}

  template <class T>
  ActiveArgument<Type, true> paired(Type argument, T* /*flat*/, const Share& /*share*/) {
    if constexpr (std::is_pointer_v<Type>)
      return {argument, slopes.data(), slopes.size()};
    else
      return {std::addressof(argument), std::addressof(slopes), 1};
  }

  template <class T>
  void finish(T* flat, const Share& share) const {
    gather_exactly(slopes, flat + share.first_column, share.columns);
  }

  decltype(Port::zeros_for(std::declval<Type>(), 0)) slopes;
};

template <auto F, class T, class... Ports, std::size_t... I>
static ResultOf<F> write_gradient(std::index_sequence<I...> /*ports*/, T* gradient, const Share* shares,
                                  typename Ports::Type... arguments) {
  constexpr bool kIsDirect = FlatTraits<F, T, Ports...>::kIsDirect;
  const std::size_t count = kIsDirect ? shares[sizeof...(Ports)].rows : 0;
  for (std::size_t i = 0; i < count; ++i) gradient[i] = 0;
  return [&](auto&&... inner) {
    const ResultOf<F> value = ebb::reverse<&call_with_ports<F, Ports...>>(
        inner.paired(static_cast<typename Ports::Type>(arguments), gradient, shares[I])...);
    (inner.finish(gradient, shares[I]), ...);
    return value;
  }(InnerGradient<Ports, kIsDirect>(static_cast<typename Ports::Type>(arguments), shares[I])...);
}

/// Its Jacobian is the Hessian of the function.
template <auto F, class T, class... Ports>
static ResultOf<F> flat_gradient(T* results, const Share* shares, typename Ports::Type... arguments) {
  static_assert(std::is_floating_point_v<ResultOf<F>> && FlatTraits<F, T, Ports...>::kRowsAreResult,
                "ebb: a Hessian is of a floating-point result");
  return as_constant(write_gradient<F, T, Ports...>(std::index_sequence_for<Ports...>(), results, shares,
                                                    static_cast<typename Ports::Type>(arguments)...));
}

}  // namespace ebb::detail
