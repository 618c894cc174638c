// Reverse mode into the caller's own buffers, for pointers and hot loops.
#pragma once

#include <ebb/detail/arguments.h>

namespace ebb {
namespace detail {

template <class T>
struct Seed {
  T value;
};

template <class T>
struct Region {
  void add_ranges(Ranges& ranges, bool /*writes*/) const { memory.add_ranges(ranges, false, Range::Owner::Region); }
  void open(Sweep& sweep) const { memory.open(sweep); }
  void close(Sweep& sweep) const { memory.close(sweep); }

  ActiveArgument<T*> memory;
};

template <class T>
inline constexpr bool kIsActive = false;
template <class T>
inline constexpr bool kIsActive<ActiveArgument<T>> = true;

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
  if constexpr (kIsActive<Bare<Argument>>)
    return argument;
  else
    return PlainArgument<Parameter, Argument>(std::forward<Argument>(argument));
}

template <auto F, class Adjoint, class Given, std::size_t... I, std::size_t... R>
static ResultOf<F> reverse_in_place(Adjoint adjoint, [[maybe_unused]] Given given,
                                    std::index_sequence<I...> /*arguments*/, std::index_sequence<R...> /*regions*/) {
  static_assert((kIsRegion<Bare<std::tuple_element_t<kArity<F> + R, Given>>> && ...),
                "ebb: there are more arguments than parameters");
  std::tuple<Bare<std::tuple_element_t<kArity<F> + R, Given>>...> regions{std::get<kArity<F> + R>(given)...};
  ResultSlot<ResultOf<F>> result;
  result.seed(adjoint);
  Sweep sweep;
  [&](auto... arguments) {
    run<Mode::Joint, F>(sweep, result.slot(), regions, arguments...);
  }(in_place_argument<ParameterOf<F, I>>(
      std::get<I>(std::move(given)))...);  // NOLINT(bugprone-use-after-move): one element each
  return result.take();
}

template <auto F, class Adjoint, class... Arguments>
static ResultOf<F> reverse_seeded(const Seed<Adjoint>& seed, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) >= kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return reverse_in_place<F>(seed.value, std::forward_as_tuple(std::forward<Arguments>(arguments)...),
                             std::make_index_sequence<kArity<F>>(),
                             std::make_index_sequence<sizeof...(Arguments) - kArity<F>>());
}

template <class... Arguments>
inline constexpr bool kStartsWithSeed = false;
template <class First, class... Rest>
inline constexpr bool kStartsWithSeed<First, Rest...> = kIsSeed<Bare<First>>;

}  // namespace detail

/// Pairs an argument with a shadow of the same shape.
template <class T>
detail::ActiveArgument<std::remove_reference_t<T>&> active(T&& value, detail::Bare<T>& shadow) {
  static_assert(!std::is_pointer_v<detail::Bare<T>>,
                "ebb: a pointer also takes its element count: ebb::active(p, dp, n)");
  return {std::addressof(value), std::addressof(shadow), 1};
}

/// Pairs a pointer to `count` elements with as many shadows.
template <class T, class Count>
detail::ActiveArgument<T*> active(T* values, std::remove_const_t<T>* shadows, Count count) {
  static_assert(std::is_integral_v<Count>, "ebb: the third argument is the number of elements");
  if (count > 0 ? values == nullptr || shadows == nullptr : count != 0)
    throw std::invalid_argument("ebb::active: a pointer is null, or the count is negative");
  return {values, shadows, static_cast<std::size_t>(count)};
}

/// Declares more active memory, which the function reaches through a field or a global. It is not passed on.
template <class T, class Count>
detail::Region<T> region(T* values, std::remove_const_t<T>* shadows, Count count) {
  return {active(values, shadows, count)};
}

/// The adjoint of the result, in place of 1.
template <class T>
detail::Seed<T> seed(T adjoint) {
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
