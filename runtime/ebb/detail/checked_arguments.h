// How check_gradient holds the arguments, so that it can call the function many times from the same start.
#pragma once

#include <ebb/callable.h>
#include <ebb/in_place.h>

namespace ebb::detail {

/// Stands for an argument that is not differentiated. Each call is given a fresh copy of an object that it could
/// change.
template <class Parameter, class Argument>
class CheckedConstant {
  using Value = Bare<Argument>;
  static constexpr bool kIsCopied = std::is_copy_constructible_v<Value> && !std::is_array_v<Value> &&
                                    (kIsWritable<Parameter> || std::is_rvalue_reference_v<Parameter>);

 public:
  explicit CheckedConstant(Argument& given) : given_(given) {}

  void reset() {
    if constexpr (kIsCopied) copy_ = std::make_unique<Value>(given_);
  }

  decltype(auto) plain() {
    if constexpr (kIsCopied)
      return static_cast<std::conditional_t<kIsWritable<Parameter>, Value&, Value&&>>(*copy_);
    else
      return given_;
  }
  decltype(auto) paired() { return plain(); }

  static void keep_derivative() {}
  static long double weighted_outputs() { return 0; }
  template <class Visit>
  static void for_each_input(Visit /*visit*/) {}

 private:
  Argument& given_;
  std::conditional_t<kIsCopied, std::unique_ptr<Value>, bool> copy_{};
};

enum class Passing : std::uint8_t { Object, Pointer, Region };

/// Stands for a differentiated argument, of which it holds a copy. `T` may be const.
template <class T, Passing How>
class CheckedInput {
  using Value = std::remove_const_t<T>;
  using Values = std::vector<Value>;
  static_assert(How != Passing::Region || !std::is_const_v<T>, "ebb: check_gradient must be able to write to a region");

 public:
  explicit CheckedInput(const Value& value) : inputs_(1, value), weights_(1, zero_like(value)) {}
  template <class Reference>
  explicit CheckedInput(const ActiveArgument<Reference>& given)
      : inputs_(given.values, given.values + given.count),
        weights_(given.shadows, given.shadows + given.count),
        home_(given.values) {}
  explicit CheckedInput(const Region<T>& given) : CheckedInput(given.memory) {}

  CheckedInput(const CheckedInput&) = delete;
  CheckedInput& operator=(const CheckedInput&) = delete;
  ~CheckedInput() {
    if constexpr (How == Passing::Region) reset();
  }

  /// The function reaches a region by itself, so that one is used in place.
  void reset() {
    if constexpr (How == Passing::Region)
      std::copy(inputs_.begin(), inputs_.end(), home_);
    else
      copies_ = Values(inputs_);
  }

  decltype(auto) plain() {
    if constexpr (How == Passing::Object)
      return *values();
    else
      return values();
  }

  auto paired() {
    derivatives_ = Values(weights_);
    if constexpr (How == Passing::Object)
      return active(*values(), derivatives_.front());
    else if constexpr (How == Passing::Pointer)
      return active(values(), derivatives_.data(), inputs_.size());
    else
      return region(values(), derivatives_.data(), inputs_.size());
  }

  void keep_derivative() { claimed_ = flatten<long double>(derivatives_); }

  /// The shadows that were given are the cotangents of the final contents, which are thus a part of the objective.
  long double weighted_outputs() {
    if (!has_weights_) return 0;
    long double sum = 0;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      for_each_parameter(std::as_const(values()[i]), std::as_const(weights_[i]),
                         [&](long double value, long double weight) { sum += weight != 0 ? weight * value : 0; });
    return sum;
  }

  /// Calls `visit(element, value, derivative, set)`, where `set(x)` changes that input for the next reset().
  template <class Visit>
  void for_each_input(Visit visit) {
    std::size_t element = 0;
    // Elements are found anew for each change, because a copy of a tensor shares them.
    const auto at = [&](auto action) {
      std::size_t skipped = 0;
      for_each_run(
          [&](std::size_t count, auto* run) {
            if (element - skipped < count) action(run[element - skipped]);
            skipped += count;
          },
          inputs_);
    };
    for_each_parameter(Values(inputs_), [&](auto value) {
      const auto set = [&](decltype(value) changed) {
        at([&](auto& input) { input = static_cast<Bare<decltype(input)>>(changed); });
      };
      visit(element, value, claimed_[element], set);
      set(value);
      ++element;
    });
  }

 private:
  T* values() { return How == Passing::Region ? home_ : copies_.data(); }

  Values inputs_;
  Values weights_;
  T* home_ = nullptr;
  bool has_weights_ = [this] {
    bool found = false;
    for_each_parameter(std::as_const(weights_), [&](auto weight) { found = found || weight != 0; });
    return found;
  }();
  Values copies_;
  Values derivatives_;
  std::vector<long double> claimed_;
};

template <class T>
auto checked_input(const ActiveArgument<T>& /*given*/)
    -> CheckedInput<typename ActiveArgument<T>::Element, std::is_pointer_v<T> ? Passing::Pointer : Passing::Object>;
template <class T>
auto checked_input(const Region<T>& /*given*/) -> CheckedInput<T, Passing::Region>;

template <class Argument>
inline constexpr bool kIsPaired = kIsActive<Bare<Argument>> || kIsRegion<Bare<Argument>>;

template <auto F, std::size_t I, class Argument, bool Chooses>
auto choose_checked() {
  if constexpr (kIsPaired<Argument>) {
    return std::common_type<decltype(checked_input(std::declval<Argument>()))*>();
  } else {
    using Parameter = ParameterOf<F, I>;
    using Value = std::conditional_t<std::is_floating_point_v<Bare<Parameter>> || !kIsSelected<Bare<Argument>>,
                                     Bare<Parameter>, typename Unselected<Bare<Argument>>::Type>;
    if constexpr (Chooses ? kIsSelected<Bare<Argument>> : kIsDifferentiated<Bare<Parameter>>)
      return std::common_type<CheckedInput<Bare<Owning<Value, Parameter>>, Passing::Object>*>();
    else
      return std::common_type<CheckedConstant<Parameter, std::remove_reference_t<Argument>>*>();
  }
}

template <class T>
T& unselected(T& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it binds no temporary
}
template <class T>
T& unselected(Selected<T>& selected) {
  return selected.argument;
}

}  // namespace ebb::detail
