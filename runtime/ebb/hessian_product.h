// The product of a Hessian and a vector: the gradient of a directional derivative. Taken in that order, the tangents
// are an ordinary program, to which all of reverse mode's speed passes apply.
#pragma once

#include <ebb/by_value.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/jacobians/flat_function.h>
#include <ebb/detail/jacobians/scratch.h>
#include <ebb/forward.h>

namespace ebb {
namespace detail {

struct NoDirection {};

// How the directional derivative takes each argument, as a `Value` and a `Direction`, and pairs the two again.

template <class Parameter, class Argument, class Given = Bare<Argument>>
struct Along {
  static constexpr bool kIsInput = false;
  using Value = typename PlainArgument<Parameter, Argument>::Pass::Type;
  using Direction = NoDirection;

  struct Pair {
    Pair(Value given, const Direction& /*direction*/) : value(static_cast<Value>(given)) {}
    Value get() { return static_cast<Value>(value); }
    Value value;
  };

  static Direction direction(const Given& /*argument*/) { return {}; }
};

template <class Parameter, class Argument, class T>
struct Along<Parameter, Argument, ActiveArgument<T>> {
  using Element = std::remove_const_t<typename ActiveArgument<T>::Element>;
  static constexpr bool kIsInput = true;
  static constexpr bool kIsPointer = std::is_pointer_v<T>;
  using ReadOnly = std::conditional_t<kIsPointer, const Element*, const Element&>;
  // Forward mode overwrites the direction of what the function changes, so that is copied.
  static constexpr bool kIsWritten = !std::is_convertible_v<ReadOnly, Parameter>;
  using Value = std::conditional_t<kIsWritten, T, ReadOnly>;
  using Direction = Block<const Element>;

  struct Pair {
    Pair(Value given, const Direction& along) : value(given), direction(along) {
      if constexpr (kIsWritten) copy.assign(along.values, along.values + along.count);
    }
    ActiveArgument<Value> get() {
      Element* shadows = const_cast<Element*>(direction.values);
      if constexpr (kIsWritten) shadows = copy.data();
      if constexpr (kIsPointer)
        return {value, shadows, direction.count};
      else
        return {std::addressof(value), shadows, 1};
    }

    Value value;
    Direction direction;
    std::conditional_t<kIsWritten, std::vector<Element>, NoDirection> copy = {};
  };

  static Direction direction(const ActiveArgument<T>& argument) { return {argument.shadows, argument.count}; }
};

template <class Parameter, class Argument, class T>
struct Along<Parameter, Argument, DirectedArgument<T>> : Along<Parameter, Argument, ActiveArgument<T>> {};

template <auto F, class... Alongs>
static ResultOf<F> directional_derivative(typename Alongs::Value... values,
                                          const typename Alongs::Direction&... directions) {
  static_assert(std::is_floating_point_v<ResultOf<F>>, "ebb: a Hessian is of a floating-point result");
  static_assert((Alongs::kIsInput || ...), "ebb: pair each input with its part of the vector: ebb::active(x, v)");
  return ebb::forward<F>(typename Alongs::Pair(static_cast<typename Alongs::Value>(values), directions).get()...)
      .second;
}

template <class Chosen, class Argument>
decltype(auto) selected_if_input(Argument&& argument) {
  if constexpr (Chosen::kIsInput) {
    static_assert(!Chosen::kIsPointer,
                  "ebb: the product for a pointer is not returned; give it a place with ebb::into");
    return ebb::wrt(static_cast<typename Chosen::Value>(*argument.values));
  } else {
    return std::forward<Argument>(argument);
  }
}

template <auto F, std::size_t... I, class... Arguments>
static auto product_by_value(std::index_sequence<I...> /*indices*/, Arguments&&... arguments) {
  // NOLINTBEGIN(bugprone-use-after-move): only references are passed on, and only an input has a direction
  return ebb::gradient<&directional_derivative<F, Along<ParameterOf<F, I>, Arguments>...>>(
      selected_if_input<Along<ParameterOf<F, I>, Arguments>>(std::forward<Arguments>(arguments))...,
      Along<ParameterOf<F, I>, Arguments>::direction(arguments)...);
  // NOLINTEND(bugprone-use-after-move)
}

/// Where one input's part of the product goes. It is checked when this is made, and cleared when it is paired.
template <class Chosen, class Given, bool IsPointer = Chosen::kIsPointer>
struct ProductPart {
  using Element = typename Chosen::Element;

  ProductPart(const Element* given, std::size_t /*count*/, Given& place) : value(given), target(place) {
    if constexpr (!std::is_null_pointer_v<Bare<Given>>) {
      static_assert(std::is_same_v<Bare<Given>, Element>, "ebb: the product for an object goes into one of its type");
      Updater<int, false> shapes(0);
      zip(shapes, *value, target);
    }
  }

  decltype(auto) pair() {
    auto& argument = const_cast<std::remove_reference_t<typename Chosen::Value>&>(*value);
    if constexpr (std::is_null_pointer_v<Bare<Given>>) {
      return argument;
    } else {
      set_to_zero(target, /*symbolic=*/false);
      return ebb::active(argument, target);
    }
  }

  const Element* value;
  Given& target;
};

template <class Chosen, class Given>
struct ProductPart<Chosen, Given, true> {
  using Element = typename Chosen::Element;

  ProductPart(const Element* given, std::size_t size, Given& place) : values(given), count(size), target(place) {
    if (target.is_wanted && target.count != count) refuse_size();
  }

  ActiveArgument<typename Chosen::Value> pair() {
    Element* product = target.is_wanted ? target.values : unwanted.take(count);
    std::fill_n(product, count, Element{0});
    return {const_cast<typename Chosen::Value>(values), product, count};
  }

  const Element* values;
  std::size_t count;
  Target<Element> target;
  Scratch<Element> unwanted;
};

template <class Argument>
struct PlainPart {
  Argument&& pair() { return std::forward<Argument>(argument); }
  Argument&& argument;
};

/// `K` is the number of inputs before this argument.
template <class Chosen, std::size_t K, class Targets, class Argument>
auto part_of([[maybe_unused]] Targets& targets, Argument&& argument) {
  if constexpr (Chosen::kIsInput) {
    auto& target = std::get<K>(targets);
    return ProductPart<Chosen, std::remove_reference_t<decltype(target)>>(argument.values, argument.count, target);
  } else {
    return PlainPart<Argument>{std::forward<Argument>(argument)};
  }
}

// Clearing a target must not change what is still to be read.
template <class Target, class Argument>
void require_apart([[maybe_unused]] const Target& target, [[maybe_unused]] const Argument& argument) {
  if constexpr ((kIsActive<Argument> || kIsDirected<Argument>) && !std::is_null_pointer_v<Target>) {
    const auto clashes = [&](const auto* values) {
      if constexpr (std::is_same_v<Bare<decltype(*values)>, Target>)
        return values == std::addressof(target);
      else if constexpr (kIsFloatingRange<Target>)
        return address_of(target.data()) < address_of(values + argument.count) &&
               address_of(values) < address_of(target.data() + target.size());
      else if constexpr (std::is_array_v<Target>)
        return address_of(target) < address_of(values + argument.count) &&
               address_of(values) < address_of(std::end(target));
      else
        return false;
    };
    if (clashes(argument.values) || clashes(argument.shadows))
      throw InvalidArgument("ebb: a buffer for derivatives overlaps an argument or another buffer");
  }
}

template <auto F, class... Alongs, std::size_t... I, class Targets, class... Arguments>
static void product_in_place(std::index_sequence<I...> /*indices*/, Targets& targets, Arguments&&... arguments) {
  static constexpr std::array<bool, sizeof...(I)> kIsInput{Alongs::kIsInput...};
  constexpr auto kInputsBefore = [](std::size_t end) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < end; ++i) count += kIsInput[i] ? 1 : 0;
    return count;
  };
  static_assert(kInputsBefore(sizeof...(I)) == std::tuple_size_v<Targets>,
                "ebb: give ebb::into a target for each input");
  const auto require_each_apart = [&](const auto& target) { (require_apart(target, arguments), ...); };
  std::apply([&](const auto&... target) { (require_each_apart(target), ...); }, targets);
  // NOLINTBEGIN(bugprone-use-after-move): as in product_by_value()
  [&](auto&&... parts) {
    ebb::reverse<&directional_derivative<F, Alongs...>>(parts.pair()..., Alongs::direction(arguments)...);
  }(part_of<Alongs, kInputsBefore(I)>(targets, std::forward<Arguments>(arguments))...);
  // NOLINTEND(bugprone-use-after-move)
}

template <auto F, std::size_t... I, class... Targets, class... Arguments>
static void product_into(std::index_sequence<I...> indices, Into<Targets...> into, Arguments&&... arguments) {
  product_in_place<F, Along<ParameterOf<F, I>, Arguments>...>(indices, into.targets,
                                                              std::forward<Arguments>(arguments)...);
}

}  // namespace detail

/// The Hessian of `F` times a vector, whose parts are paired with the inputs by ebb::active. It is returned as a
/// gradient is; or, after a leading ebb::into with a target for each input, it is written there.
template <auto F, class First, class... Rest>
static auto hessian_vector_product(First&& first, Rest&&... rest) {
  constexpr std::size_t kArguments = sizeof...(Rest) + (detail::kIsInto<detail::Bare<First>> ? 0 : 1);
  static_assert(kArguments == detail::kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  if constexpr (detail::kIsInto<detail::Bare<First>>)
    detail::product_into<F>(std::make_index_sequence<kArguments>(), std::forward<First>(first),
                            std::forward<Rest>(rest)...);
  else
    return detail::product_by_value<F>(std::make_index_sequence<kArguments>(), std::forward<First>(first),
                                       std::forward<Rest>(rest)...);
}

}  // namespace ebb
