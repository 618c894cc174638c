// The arguments and results of the operators that return derivatives.
#pragma once

#include <ebb/detail/arguments/arguments.h>
#include <ebb/detail/arguments/matrices.h>
#include <ebb/parameters.h>

#include <memory>

namespace ebb::detail {

template <class T>
struct Selected {
  T& argument;
};

template <class T>
inline constexpr bool kIsSelected = false;
template <class T>
inline constexpr bool kIsSelected<Selected<T>> = true;

/// Whether a parameter of the type is differentiated without being selected.
template <class T, class = void>
inline constexpr bool kIsDifferentiated = std::is_floating_point_v<T>;
template <class T, std::size_t N>
inline constexpr bool kIsDifferentiated<std::array<T, N>> = kIsDifferentiated<T>;
template <class T>
inline constexpr bool kIsDifferentiated<T, std::enable_if_t<kIsWhole<T>>> = kIsDifferentiated<typename T::value_type>;
// std::valarray, known by a member of its own so that its large header is not needed.
template <class T>
inline constexpr bool kIsDifferentiated<T, std::enable_if_t<std::is_same_v<decltype(std::declval<T>().cshift(0)), T>>> =
    kIsDifferentiated<typename T::value_type>;
template <class T>
inline constexpr bool kIsDifferentiated<T, std::enable_if_t<kIsFloatingMatrix<T> || kIsFloatingArmadillo<T>>> = true;
template <class Key, class T>
inline constexpr bool kIsDifferentiated<std::pair<const Key, T>> = kIsDifferentiated<T>;
template <class T>
inline constexpr bool kIsDifferentiated<T, std::void_t<typename T::allocator_type, typename T::iterator>> =
    kIsDifferentiated<typename T::value_type> && !std::is_same_v<typename T::iterator, typename T::const_iterator>;

/// A floating scalar that the function cannot change through its parameter, which may be a reference.
template <class T, bool IsReference = false>
struct ScalarArgument : Inert {
  using Pass = detail::Pass<Role::Input, T&&>;
  static constexpr bool kIsCopy = IsReference;

  template <class Given>
  explicit ScalarArgument(const Given& given) : value(static_cast<T>(given)) {
    if constexpr (IsReference && std::is_same_v<Given, T>) original = &given;
  }
  template <class Given>
  explicit ScalarArgument(const Selected<Given>& given) : ScalarArgument(given.argument) {}

  void confirm() const {
    if (IsReference && original != nullptr && *original != value &&
        value == value)  // NOLINT(misc-redundant-expression)
      refuse_written_reference();
  }

  Slot slot() { return {&value, &derivative}; }
  template <class Target>
  void add_ranges(Target& target, Use use) {
    ActiveArgument<T&, true>{&value, &derivative, 1}.add_ranges(target, use);
  }

  T value;
  T derivative = 0;
  const T* original = nullptr;
};

/// An object that is borrowed, unless it must be converted or kept apart from another argument. `T` may be const.
template <class T>
struct ObjectArgument : Inert {
  using Value = std::remove_const_t<T>;
  using Paired = ActiveArgument<T&, /*ByValue=*/true>;
  using Pass = typename Paired::Pass;
  static constexpr bool kIsWritable = Paired::kIsWritable;
  static constexpr bool kIsFlat = Paired::kIsFlat;
  static constexpr bool kCanBeCopied = !kIsWritable;
  static_assert(!std::is_pointer_v<Value> && !std::is_array_v<Value>,
                "ebb: a pointer or an array has no derivative by value; use ebb::reverse with ebb::active");

  template <class Given, std::enable_if_t<!std::is_same_v<Bare<Given>, ObjectArgument>, bool> = true>
  explicit ObjectArgument(Given&& given) : derivative(blank_like(*hold(std::forward<Given>(given)))) {}
  ObjectArgument(const ObjectArgument&) = delete;
  ObjectArgument& operator=(const ObjectArgument&) = delete;
  ~ObjectArgument() = default;

  template <class Given>
  T* hold(Given&& given) {
    if constexpr (kIsSelected<Bare<Given>>)
      return hold(given.argument);
    else if constexpr (std::is_same_v<Bare<Given>, Value>)
      return value = std::addressof(given);
    else
      return value = (copy = std::make_unique<Value>(std::forward<Given>(given))).get();
  }

  void hold_copy() { refer_to_copy(value, copy); }

  Paired paired() { return {value, std::addressof(derivative), 1}; }
  Slot slot() { return paired().slot(); }
  void prepare(Use use) { paired().prepare(use); }
  template <class Target>
  void add_ranges(Target& target, Use use) {
    paired().add_ranges(target, use);
  }
  void open(Sweep& sweep, bool has_regions) { paired().open(sweep, has_regions); }

  std::unique_ptr<Value> copy;
  T* value;
  Value derivative;
};

template <class Parameter, class Argument, bool Selects>
auto choose_argument() {
  if constexpr (Selects ? !kIsSelected<Bare<Argument>> : !kIsDifferentiated<Bare<Parameter>>) {
    return std::common_type<PlainArgument<Parameter, Argument>*>();
  } else if constexpr (std::is_floating_point_v<Bare<Parameter>> && !kIsWritable<Parameter>) {
    return std::common_type<ScalarArgument<Bare<Parameter>, std::is_reference_v<Parameter>>*>();
  } else if constexpr (Selects) {
    using Object = Owning<std::remove_reference_t<decltype(std::declval<Argument>().argument)>, Parameter>;
    return std::common_type<ObjectArgument<std::conditional_t<kIsWritable<Parameter>, Object, const Object>>*>();
  } else {
    using Object = Owning<Bare<Parameter>, Parameter>;
    return std::common_type<ObjectArgument<std::conditional_t<kIsWritable<Parameter>, Object, const Object>>*>();
  }
}

template <class Parameter, class Argument, bool Selects>
using ByValueArgument = std::remove_pointer_t<typename decltype(choose_argument<Parameter, Argument, Selects>())::type>;

template <class T>
inline constexpr bool kHasDerivative = true;
template <class Parameter, class Argument>
inline constexpr bool kHasDerivative<PlainArgument<Parameter, Argument>> = false;

template <class... Arguments>
constexpr void require_derivative() {
  static_assert((kHasDerivative<Arguments> || ...),
                "ebb: no argument is differentiated; wrap an object of your own class in ebb::wrt, "
                "or pass a pointer to ebb::reverse with ebb::active");
}

/// Gives each whole value in the derivative elements of its own, as asking to write to them does.
template <class Argument>
void unshare([[maybe_unused]] Argument& argument) {
  if constexpr (kHasDerivative<Argument>)
    for_each_run([](std::size_t /*count*/, auto* /*run*/) {}, argument.derivative);
}

/// The derivatives, bare if there is one. Unless this is their `Last` use, they are left as zeros.
template <bool Last, class... Arguments>
auto gather(Arguments&... arguments) {
  const auto take = [](auto& argument) {
    if constexpr (!kHasDerivative<Bare<decltype(argument)>>) {
      return std::tuple<>();
    } else if constexpr (Last) {
      return std::tuple<decltype(argument.derivative)>(std::move(argument.derivative));
    } else {
      std::tuple<decltype(argument.derivative)> copy(argument.derivative);
      set_to_zero(argument.derivative, /*symbolic=*/true);
      return copy;
    }
  };
  auto all = std::tuple_cat(take(arguments)...);
  if constexpr (std::tuple_size_v<decltype(all)> == 1)
    return std::move(std::get<0>(all));
  else
    return all;
}

}  // namespace ebb::detail
