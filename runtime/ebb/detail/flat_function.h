// The functions that are differentiated for a Jacobian or a Hessian: see ports.h.
//
// Each takes the zeros that are added to copied inputs, an array for the outputs that are not passed on as pointers,
// the Share of each port and then that of the result, and the ports.
#pragma once

#include <ebb/detail/ports.h>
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

template <std::size_t I, class Port>
struct CopyAt : Port::Copy {
  using Port::Copy::Copy;
};

template <class Indices, class... Ports>
struct Copies;
template <std::size_t... I, class... Ports>
struct Copies<std::index_sequence<I...>, Ports...> : CopyAt<I, Ports>... {
  template <class T>
  Copies(const T* shifts, const Share* shares, typename Ports::Type... arguments)
      : CopyAt<I, Ports>(static_cast<typename Ports::Type>(arguments), shifts, shares[I])... {}

  template <auto F, class T>
  ResultOf<F> call(T* results, const Share* shares) {
    if constexpr (std::is_void_v<ResultOf<F>>) {
      call_any<F>(CopyAt<I, Ports>::get()...);
      (CopyAt<I, Ports>::finish(results, shares[I]), ...);
    } else {
      ResultOf<F> result = call_any<F>(CopyAt<I, Ports>::get()...);
      (CopyAt<I, Ports>::finish(results, shares[I]), ...);
      return result;
    }
  }
};

/// Calls the function, and gives its result as it is.
template <auto F, class T, class... Ports>
static ResultOf<F> shifted_call([[maybe_unused]] const T* shifts, [[maybe_unused]] T* results,
                                [[maybe_unused]] const Share* shares, typename Ports::Type... arguments) {
  if constexpr (FlatTraits<F, T, Ports...>::kIsDirect)
    return call_any<F>(static_cast<typename Ports::Type>(arguments)...);
  else
    return Copies<std::index_sequence_for<Ports...>, Ports...>(shifts, shares,
                                                               static_cast<typename Ports::Type>(arguments)...)
        .template call<F>(results, shares);
}

template <class T>
T as_constant([[no_derivative]] T value) {
  return value;
}

/// Its Jacobian is that of the function.
template <auto F, class T, class... Ports>
static typename FlatTraits<F, T, Ports...>::Returned flat_call(const T* shifts, T* results, const Share* shares,
                                                               typename Ports::Type... arguments) {
  using Traits = FlatTraits<F, T, Ports...>;
  using Result = ResultOf<F>;
  if constexpr (!Traits::kRowsAreResult && !std::is_floating_point_v<Result>) {
    return shifted_call<F, T, Ports...>(shifts, results, shares, static_cast<typename Ports::Type>(arguments)...);
  } else {
    Result result =
        shifted_call<F, T, Ports...>(shifts, results, shares, static_cast<typename Ports::Type>(arguments)...);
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

template <class Port, class T>
decltype(auto) with_gradient_in([[maybe_unused]] T* gradient, [[maybe_unused]] const Share& share,
                                typename Port::Type argument) {
  if constexpr (Port::kIsInput)
    return ActiveArgument<typename Port::Type>{argument, gradient + share.first_column, share.columns};
  else
    return static_cast<typename Port::Type>(argument);
}

template <auto F, class T, class... Ports, std::size_t... I>
static ResultOf<F> write_gradient(std::index_sequence<I...> /*ports*/, const T* shifts, T* gradient,
                                  const Share* shares, typename Ports::Type... arguments) {
  constexpr bool kIsDirect = FlatTraits<F, T, Ports...>::kIsDirect;
  const std::size_t count = shares[sizeof...(Ports)].rows;
  for (std::size_t i = 0; i < count; ++i) gradient[i] = 0;
  if constexpr (kIsDirect)
    return ebb::reverse<F>(
        with_gradient_in<Ports>(gradient, shares[I], static_cast<typename Ports::Type>(arguments))...);
  else
    return ebb::reverse<&shifted_call<F, T, Ports...>>(ActiveArgument<const T*>{shifts, gradient, count},
                                                       static_cast<T*>(nullptr), shares,
                                                       static_cast<typename Ports::Type>(arguments)...);
}

/// Its Jacobian is the Hessian of the function.
template <auto F, class T, class... Ports>
static ResultOf<F> flat_gradient(const T* shifts, T* results, const Share* shares, typename Ports::Type... arguments) {
  static_assert(std::is_floating_point_v<ResultOf<F>> && FlatTraits<F, T, Ports...>::kRowsAreResult,
                "ebb: a Hessian is of a floating-point result");
  return as_constant(write_gradient<F, T, Ports...>(std::index_sequence_for<Ports...>(), shifts, results, shares,
                                                    static_cast<typename Ports::Type>(arguments)...));
}

}  // namespace ebb::detail
