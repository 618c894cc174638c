// The operators that CUDA device code can call. They are chosen wherever every argument can be copied as bytes. On the
// host they are the usual ones; on the device they use neither the heap nor the standard library.
#pragma once

#include <ebb/by_value.h>
#include <ebb/detail/sweep/device_sweep.h>
#include <ebb/in_place.h>

namespace ebb {

#if defined(__CUDACC_RELAXED_CONSTEXPR__) || defined(__clang__)

template <class... T>
using Several = std::tuple<T...>;
template <class First, class Second>
using Both = std::pair<First, Second>;

#else

namespace detail::device {
template <std::size_t I, class T>
struct Element {
  T value;
};

template <class Indices, class... T>
struct Elements;
template <std::size_t... I, class... T>
struct Elements<std::index_sequence<I...>, T...> : Element<I, T>... {
  EBB_HOST_DEVICE explicit Elements(const T&... values) : Element<I, T>{values}... {}
  operator std::tuple<T...>() const { return {Element<I, T>::value...}; }  // NOLINT(*-explicit-*)
};
}  // namespace detail::device

/// In place of std::tuple, which nvcc lets device code use only with --expt-relaxed-constexpr.
template <class... T>
struct Several : detail::device::Elements<std::index_sequence_for<T...>, T...> {
  using detail::device::Elements<std::index_sequence_for<T...>, T...>::Elements;

  template <std::size_t I>
  EBB_HOST_DEVICE auto get() const {
    return static_cast<const detail::device::Element<I, std::tuple_element_t<I, std::tuple<T...>>>&>(*this).value;
  }
};

template <class First, class Second>
struct Both {
  First first;
  Second second;
};

}  // namespace ebb

// NOLINTBEGIN(cert-dcl58-cpp)
template <class... T>
struct std::tuple_size<ebb::Several<T...>> : std::tuple_size<std::tuple<T...>> {};
template <std::size_t I, class... T>
struct std::tuple_element<I, ebb::Several<T...>> : std::tuple_element<I, std::tuple<T...>> {};

namespace std {
template <std::size_t I, class... T>
EBB_HOST_DEVICE auto get(const ebb::Several<T...>& several) {
  return several.template get<I>();
}
}  // namespace std
// NOLINTEND(cert-dcl58-cpp)

namespace ebb {

#endif

namespace detail::device {

template <class T>
inline constexpr bool kIsPortable = std::is_trivially_copyable_v<T> && !kIsRegion<T> && !kIsDirected<T>;
template <class T>
inline constexpr bool kIsPortable<Selected<T>> = kIsPortable<std::remove_cv_t<T>>;
template <class T>
inline constexpr bool kIsPortable<ActiveArgument<T>> =
    kIsPortable<std::remove_cv_t<typename ActiveArgument<T>::Element>>;

template <auto F, class... Arguments>
inline constexpr bool kIsPortableCall =
    (kIsPortable<Bare<Arguments>> && ...) && (std::is_void_v<ResultOf<F>> || std::is_arithmetic_v<ResultOf<F>>);

template <auto F, class... Arguments>
using IfPortable = std::enable_if_t<kIsPortableCall<F, Arguments...>, bool>;

template <class T>
EBB_HOST_DEVICE T& unselected(const Selected<T>& selected) {
  return selected.argument;
}
template <class T, std::enable_if_t<!kIsSelected<Bare<T>>, bool> = true>
EBB_HOST_DEVICE T& unselected(T&& argument) {
  return argument;
}

// ---- An argument, as its Pass says that generated code takes it ----

template <class Pass>
struct Held;

template <class T>
struct Held<Pass<Role::Plain, T*>> {
  EBB_HOST_DEVICE Place place() { return {erase(pointer), nullptr, 0}; }
  T* pointer;
};

template <class T>
struct Held<Pass<Role::Plain, T>> {
  EBB_HOST_DEVICE Place place() { return {erase(__builtin_addressof(object)), nullptr, 0}; }
  std::remove_reference_t<T>& object;
};

template <class T>
struct Held<Pass<Role::Constant, T&&>> {
  EBB_HOST_DEVICE Place place() { return {&value, nullptr, 0}; }
  T value;
};

template <class T>
struct Held<Pass<Role::Input, T&&>> {
  template <class Given>
  EBB_HOST_DEVICE Held(const Given& given) : value(static_cast<T>(given)) {}  // NOLINT(*-explicit-*)
  EBB_HOST_DEVICE Place place() { return {&value, &derivative, sizeof(T)}; }
  T value;
  T derivative = 0;
};

/// What the function cannot change is copied, so that one object may be passed twice. Generated code sets the floating
/// values of the derivative to zero.
template <class T>
struct Held<Pass<Role::Active, T&, /*ByValue=*/true>> {
  EBB_HOST_DEVICE Held(T& given) : value(given), derivative(given) {}  // NOLINT(*-explicit-*)
  EBB_HOST_DEVICE Place place() {
    return {erase(__builtin_addressof(value)), __builtin_addressof(derivative), sizeof(T)};
  }
  std::conditional_t<std::is_const_v<T>, T, T&> value;
  std::remove_const_t<T> derivative;
};

template <class T>
struct Held<Pass<Role::Active, T>> {
  EBB_HOST_DEVICE Place place() { return {erase(given.values), given.shadows, given.count * sizeof *given.values}; }
  ActiveArgument<T> given;
};

template <class Pass>
inline constexpr bool kGivesDerivative = false;
template <Role R, class T, bool ByValue>
inline constexpr bool kGivesDerivative<Pass<R, T, ByValue>> = R == Role::Input || ByValue;

template <auto F, class Adjoint, class... Passes>
__device__ static ResultOf<F> run([[maybe_unused]] Adjoint adjoint, Held<Passes>&... held) {
  using Result = std::conditional_t<std::is_void_v<ResultOf<F>>, bool, ResultOf<F>>;
  Result result{};
  Result seed = static_cast<Result>(adjoint);
  const Place places[] = {{&result, &seed, 0}, held.place()...};
  Sweep::Tape tape;
  Sweep sweep(tape, places, sizeof...(Passes) + 1);
  late_on_device(static_cast<Request<Mode::Joint, F, 0, Passes...>*>(nullptr), sweep, +places);
  return static_cast<ResultOf<F>>(result);
}

// ---- Results ----

template <class First, class... Rest>
EBB_HOST_DEVICE auto bare_if_one(const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first;
  else
    return Several<First, Rest...>(first, rest...);
}

/// Takes those that have been found, and then the arguments that are still to be looked at.
template <class... Found>
struct Derivatives {
  EBB_HOST_DEVICE static auto of(const Found&... found) { return bare_if_one(found...); }

  template <class Pass, class... Rest>
  EBB_HOST_DEVICE static auto of(const Found&... found, const Held<Pass>& next, const Rest&... rest) {
    if constexpr (kGivesDerivative<Pass>)
      return Derivatives<Found..., decltype(next.derivative)>::of(found..., next.derivative, rest...);
    else
      return of(found..., rest...);
  }
};

template <auto F, class... Passes>
__device__ static auto value_and_gradient_of(Held<Passes>... held) {
  const ResultOf<F> value = run<F>(1, held...);
  const auto gradient = Derivatives<>::of(held...);
  return Both<ResultOf<F>, Bare<decltype(gradient)>>{value, gradient};
}

template <class T>
T converted(const T& gradient) {
  return gradient;
}
template <class... T>
Several<T...> converted(const std::tuple<T...>& gradient) {
  return std::make_from_tuple<Several<T...>>(gradient);
}

template <auto F, std::size_t... I, class... Arguments>
EBB_HOST_DEVICE static auto value_and_gradient([[maybe_unused]] std::index_sequence<I...> indices,
                                               Arguments&&... arguments) {
#ifdef __CUDA_ARCH__
  constexpr bool kSelects = (kIsSelected<Bare<Arguments>> || ...);
  return value_and_gradient_of<F>(
      Held<typename ByValueArgument<ParameterOf<F, I>, Arguments, kSelects>::Pass>{device::unselected(arguments)}...);
#else
  const auto [value, gradient] = detail::value_and_gradient<F>(indices, std::forward<Arguments>(arguments)...);
  return Both<ResultOf<F>, decltype(converted(gradient))>{value, converted(gradient)};
#endif
}

template <auto F, class Adjoint, class... Passes>
__device__ static ResultOf<F> reverse_of(Adjoint adjoint, Held<Passes>... held) {
  return run<F>(adjoint, held...);
}

template <class Parameter, class Argument>
using InPlacePass =
    typename std::conditional_t<kIsActive<Bare<Argument>>, Bare<Argument>, PlainArgument<Parameter, Argument>>::Pass;

template <auto F, std::size_t... I, class Adjoint, class... Arguments>
EBB_HOST_DEVICE static ResultOf<F> reverse(std::index_sequence<I...> /*indices*/, Seed<Adjoint> seed,
                                           Arguments&&... arguments) {
#ifdef __CUDA_ARCH__
  return reverse_of<F>(seed.value, Held<InPlacePass<ParameterOf<F, I>, Arguments>>{arguments}...);
#else
  return reverse_seeded<F>(seed, std::forward<Arguments>(arguments)...);
#endif
}

}  // namespace detail::device

template <auto F, class First, class... Rest, detail::device::IfPortable<F, First, Rest...> = true>
EBB_HOST_DEVICE static auto value_and_gradient(First&& first, Rest&&... rest) {
  static_assert(sizeof...(Rest) + 1 == detail::kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return detail::device::value_and_gradient<F>(std::index_sequence_for<First, Rest...>(), std::forward<First>(first),
                                               std::forward<Rest>(rest)...);
}

template <auto F, class First, class... Rest, detail::device::IfPortable<F, First, Rest...> = true>
EBB_HOST_DEVICE static auto gradient(First&& first, Rest&&... rest) {
  return ebb::value_and_gradient<F>(std::forward<First>(first), std::forward<Rest>(rest)...).second;
}

template <auto F, class First, class... Rest, detail::device::IfPortable<F, First, Rest...> = true>
EBB_HOST_DEVICE static detail::ResultOf<F> reverse(First&& first, Rest&&... rest) {
  if constexpr (detail::kStartsWithSeed<First>)
    return detail::device::reverse<F>(std::index_sequence_for<Rest...>(), first, std::forward<Rest>(rest)...);
  else
    return detail::device::reverse<F>(std::index_sequence_for<First, Rest...>(), detail::Seed<int>{1},
                                      std::forward<First>(first), std::forward<Rest>(rest)...);
}

}  // namespace ebb
