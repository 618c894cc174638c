// Reverse mode into the caller's own buffers, for pointers and hot loops, and how arguments are paired with them.
#pragma once

#include <ebb/detail/arguments/arguments.h>
#include <ebb/detail/errors.h>

namespace ebb {
namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_pointers() {
  throw InvalidArgument("ebb::active: a pointer is null, or the count is negative");
}

template <class T>
struct Seed {
  T value;
};

template <class T>
struct Region {
  static void prepare(Use /*use*/) {}
  template <class Target>
  void add_ranges(Target& target, Use use) const {
    memory.add_ranges(target, use, Range::Owner::Region);
  }
  void open(Sweep& sweep, bool has_regions) const { memory.open(sweep, has_regions); }
  void close(Sweep& sweep) const { memory.close(sweep); }

  ActiveArgument<T*> memory;
};

template <class T>
inline constexpr bool kIsActive = false;
template <class T, bool ByValue>
inline constexpr bool kIsActive<ActiveArgument<T, ByValue>> = true;

template <class T>
inline constexpr bool kIsDirected = false;
template <class T>
inline constexpr bool kIsDirected<DirectedArgument<T>> = true;

template <class T>
inline constexpr bool kIsRegion = false;
template <class T>
inline constexpr bool kIsRegion<Region<T>> = true;

template <class T>
inline constexpr bool kIsSeed = false;
template <class T>
inline constexpr bool kIsSeed<Seed<T>> = true;

template <class Parameter, class Argument>
auto in_place_argument(Argument&& argument) {
  static_assert(!kIsRegion<Bare<Argument>>, "ebb: regions come after all of the function's arguments");
  if constexpr (kIsActive<Bare<Argument>> || kIsDirected<Bare<Argument>>)
    return argument;
  else
    return PlainArgument<Parameter, Argument>(std::forward<Argument>(argument));
}

template <auto F, class Action, class Given, std::size_t... I, std::size_t... R>
EBB_INLINE static auto unpack_in_place(Action action, [[maybe_unused]] Given given,
                                       std::index_sequence<I...> /*arguments*/, std::index_sequence<R...> /*regions*/) {
  static_assert((kIsRegion<Bare<std::tuple_element_t<kArity<F> + R, Given>>> && ...),
                "ebb: there are more arguments than parameters");
  std::tuple<Bare<std::tuple_element_t<kArity<F> + R, Given>>...> regions{std::get<kArity<F> + R>(given)...};
  // NOLINTNEXTLINE(bugprone-use-after-move): one element each
  return action(regions, in_place_argument<ParameterOf<F, I>>(std::get<I>(std::move(given)))...);
}

/// Calls `action(regions, arguments...)`, with each as run() takes it.
template <auto F, class Action, class... Arguments>
EBB_INLINE static auto in_place(Action action, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) >= kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return unpack_in_place<F>(action, std::forward_as_tuple(std::forward<Arguments>(arguments)...),
                            std::make_index_sequence<kArity<F>>(),
                            std::make_index_sequence<sizeof...(Arguments) - kArity<F>>());
}

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

template <auto F, class Adjoint, unsigned Options = 0>
struct ReverseInPlace {
  template <class Regions, class... Arguments>
  EBB_INLINE ResultOf<F> operator()(Regions& regions, Arguments... arguments) const {
    static_assert((!kIsDirected<Arguments> && ...), "ebb: reverse mode writes to a shadow, so it cannot be const");
    ResultSlot<ResultOf<F>> result;
    result.seed(adjoint);
    Sweep sweep;
    run<Mode::Joint, F, Options>(sweep, result.slot(), regions, arguments...);
    return result.take();
  }

  Adjoint adjoint;
};

}  // namespace

template <auto F, class Adjoint, class... Arguments>
EBB_INLINE static ResultOf<F> reverse_seeded(const Seed<Adjoint>& seed, Arguments&&... arguments) {
  return in_place<F>(ReverseInPlace<F, Adjoint>{seed.value}, std::forward<Arguments>(arguments)...);
}

template <class... Arguments>
inline constexpr bool kStartsWithSeed = false;
template <class First, class... Rest>
inline constexpr bool kStartsWithSeed<First, Rest...> = kIsSeed<Bare<First>>;

}  // namespace detail

/// Pairs an argument with a shadow of the same shape.
template <class T>
EBB_HOST_DEVICE detail::ActiveArgument<std::remove_reference_t<T>&> active(T&& value, detail::Bare<T>& shadow) {
  static_assert(!std::is_pointer_v<detail::Bare<T>>,
                "ebb: a pointer also takes its element count: ebb::active(p, dp, n)");
  return {__builtin_addressof(value), __builtin_addressof(shadow), 1};
}

/// Pairs a pointer to `count` elements with as many shadows.
template <class T, class Count>
EBB_HOST_DEVICE detail::ActiveArgument<T*> active(T* values, std::remove_const_t<T>* shadows, Count count) {
  static_assert(std::is_integral_v<Count>, "ebb: the third argument is the number of elements");
#ifndef __CUDA_ARCH__
  if (count > 0 ? values == nullptr || shadows == nullptr : count != 0) detail::refuse_pointers();
#endif
  return {values, shadows, static_cast<std::size_t>(count)};
}

/// Pairs an argument that the function only reads with a direction, for forward mode.
template <class T>
detail::DirectedArgument<const detail::Bare<T>&> active(T&& value, const detail::Bare<T>& direction) {
  return {ebb::active(std::as_const(value), const_cast<detail::Bare<T>&>(direction))};
}

template <class T, class Count>
detail::DirectedArgument<const T*> active(T* values, const std::remove_const_t<T>* directions, Count count) {
  return {ebb::active(static_cast<const T*>(values), const_cast<std::remove_const_t<T>*>(directions), count)};
}

/// Declares more active memory, which the function reaches through a field or a global. It is not passed on.
template <class T, class Count>
detail::Region<T> region(T* values, std::remove_const_t<T>* shadows, Count count) {
  return {active(values, shadows, count)};
}

/// The adjoint of the result, in place of 1.
template <class T>
EBB_HOST_DEVICE detail::Seed<T> seed(T adjoint) {
  return {adjoint};
}

/// Calls `F` and gives its result. On entry each shadow holds the derivative with respect to the final contents of its
/// argument, and on return that with respect to the initial contents; so the shadow of an input is added to.
template <auto F, class... Arguments>
static detail::ResultOf<F> reverse(Arguments&&... arguments) {
  if constexpr (detail::kStartsWithSeed<Arguments...>) {
    static_assert(std::is_floating_point_v<detail::ResultOf<F>>, "ebb: only a floating-point result can be seeded");
    return detail::reverse_seeded<F>(std::forward<Arguments>(arguments)...);
  } else {
    return detail::reverse_seeded<F>(seed(1), std::forward<Arguments>(arguments)...);
  }
}

}  // namespace ebb
