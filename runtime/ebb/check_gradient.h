// Compares a gradient with finite differences.
#pragma once

#include <ebb/detail/arguments/checked_arguments.h>
#include <ebb/detail/arguments/finite_differences.h>
#include <ebb/detail/ieee.h>
#include <ebb/detail/ties/met.h>

#include <cstdio>
#include <iosfwd>
#include <string>

EBB_BEGIN_IEEE
namespace ebb {

/// True if every element of the gradient agrees. The other members are of the element that agrees least.
struct GradientCheck {
  bool passed = true;
  std::size_t argument = 0;  ///< Counted from 0, with a method's object first.
  std::size_t element = 0;   ///< In the order of ebb::flatten.
  double derivative = 0;
  double finite_difference = 0;
  double uncertainty = 0;  ///< Of the finite difference.
  std::string message;

  explicit operator bool() const { return passed; }

  /// To GoogleTest's AssertionResult, so that a failing EXPECT_TRUE shows the message.
  template <class Result, class = decltype(std::declval<const Result&>().failure_message())>
  operator Result() const {  // NOLINT(google-explicit-constructor)
    return Result(passed) << message;
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const GradientCheck& check) {
    return out << check.message;
  }
};

/// The relative error that check_gradient allows, as its first argument.
struct Tolerance {
  double relative;
};

inline Tolerance tolerance(double relative) { return {relative}; }

namespace detail {

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces): it makes a request

/// The function, as one of each input in turn.
template <auto F, bool IsByValue, class... Held>
class GradientChecker {
  using Result = ResultOf<F>;
  static_assert(
      std::is_floating_point_v<Result> || std::is_void_v<Result>,
      "ebb: check_gradient is for a function that gives a floating-point result, or writes to active arguments");

 public:
  template <class... Arguments>
  explicit GradientChecker(double tolerance, Arguments&... arguments)
      : tolerance_(tolerance), held_(unselected(arguments)...) {}

  GradientCheck run() {
    if (!settle()) return refusal("a const argument cannot be copied whole; pass one that is not const");
    ties_met().clear();
    differentiate();
    const std::vector<const char*> ties = std::move(ties_met());
    centre_ = objective();
    if (!__builtin_isfinite(centre_)) return refusal("the function is not finite at this point");
    if (objective() != centre_) return refusal("two calls of the function give different values");

    std::size_t argument = 0;
    for_each([&](auto& held) {
      held.for_each_input([&](auto... input) { this->judge(argument, input...); });
      ++argument;
    });
    if (elements_ == 0) return refusal("no element is differentiated");
    std::array<char, 256> text{};
    std::snprintf(text.data(), text.size(),
                  "ebb: %zu of %zu derivatives differ from finite differences. The worst is of argument %zu, element "
                  "%zu: %.10g, against %.10g +/- %.2g",
                  failures_, elements_, worst_.argument, worst_.element, worst_.derivative, worst_.finite_difference,
                  worst_.uncertainty);
    worst_.passed = failures_ == 0;
    worst_.message = text.data();
    if (!worst_.passed && !ties.empty())
      worst_.message += ". The function may have a kink or a jump here, as the run met:";
    for (std::size_t i = 0; !worst_.passed && i < ties.size(); ++i) worst_.message += std::string("\n  ") + ties[i];
    return worst_;
  }

 private:
  template <class Action>
  void for_each(Action action) {
    std::apply([&](auto&... held) { (action(held), ...); }, held_);
  }

  bool settle() {
    const auto ranges = std::apply([](auto&... held) { return std::array{held.range()...}; }, held_);
    const Range* own = ranges.data();
    bool is_possible = true;
    for_each([&](auto& held) { is_possible &= held.settle(ranges.data(), own++, ranges.data() + ranges.size()); });
    return is_possible;
  }

  // By the operator that takes such arguments.
  void differentiate() {
    for_each([](auto& held) { held.reset(); });
    if constexpr (IsByValue) {
      const auto take = [](auto&... held) {
        return detail::value_and_gradient<F, kNotesTies>(std::index_sequence_for<Held...>(), held.selected()...);
      };
      keep_gradient<0, 0>(std::apply(take, held_).second);
    } else {
      std::apply([](auto&... held) { (void)in_place<F>(ReverseInPlace<F, int, kNotesTies>{1}, held.paired()...); },
                 held_);
      for_each([](auto& held) { held.keep_derivative(); });
    }
    for_each([](auto& held) { held.put_back(); });
  }

  /// For the arguments from `I` on, of which the first input has derivative number `K`.
  template <std::size_t I, std::size_t K, class Gradient>
  void keep_gradient([[maybe_unused]] const Gradient& found) {
    if constexpr (I < sizeof...(Held)) {
      constexpr bool kIsInput = std::tuple_element_t<I, std::tuple<Held...>>::kIsInput;
      if constexpr (kIsInput && (std::size_t{Held::kIsInput} + ...) == 1)
        std::get<I>(held_).keep_derivative(std::addressof(found));
      else if constexpr (kIsInput)
        std::get<I>(held_).keep_derivative(std::addressof(std::get<K>(found)));
      keep_gradient<I + 1, K + (kIsInput ? 1 : 0)>(found);
    }
  }

  static GradientCheck refusal(const std::string& why) {
    GradientCheck check;
    check.passed = false;
    check.message = "ebb: cannot check the gradient: " + why;
    return check;
  }

  template <std::size_t... I>
  Result call(std::index_sequence<I...> /*indices*/) {
    if constexpr (std::is_member_function_pointer_v<decltype(F)>)
      return call_method<F>(std::get<I>(held_).plain()...);
    else
      return F(std::get<I>(held_).plain()...);
  }

  long double objective() {
    for_each([](auto& held) { held.reset(); });
    for_each([](auto& held) { held.perturb(); });
    long double sum = 0;
    if constexpr (std::is_void_v<Result>)
      call(std::make_index_sequence<kArity<F>>());
    else
      sum = call(std::make_index_sequence<kArity<F>>());
    for_each([&](auto& held) { sum += held.weighted_outputs(); });
    return sum;
  }

  template <class T, class Set>
  void judge(std::size_t argument, std::size_t element, T value, long double claimed, Set set) {
    using Rounded = std::conditional_t<std::is_void_v<Result>, T, Result>;
    const long double epsilon =
        std::max<long double>(std::numeric_limits<T>::epsilon(), std::numeric_limits<Rounded>::epsilon());
    const long double tolerance = tolerance_ > 0 ? tolerance_ : std::cbrt(epsilon);
    const auto evaluate = [&](T changed) {
      set(changed);
      try {
        return objective();
      } catch (const std::exception&) {  // The step has left the function's domain.
        return std::numeric_limits<long double>::quiet_NaN();
      }
    };
    Estimate estimate = estimate_slope(evaluate, value, centre_, {epsilon}, claimed, tolerance);
    // The function may round more coarsely on the way than its types show.
    if (estimate.excess(claimed, tolerance) > 1)
      if (const long double noise = measure_noise(evaluate, value); noise > 64 * epsilon * std::abs(centre_))
        estimate = estimate_slope(evaluate, value, centre_, {epsilon, noise}, claimed, tolerance);
    const long double excess = estimate.excess(claimed, tolerance);
    failures_ += excess > 1 ? 1 : 0;
    if (elements_++ > 0 && excess <= worst_excess_) return;
    worst_excess_ = excess;
    worst_ = {true,
              argument,
              element,
              static_cast<double>(claimed),
              static_cast<double>(estimate.slope),
              static_cast<double>(estimate.uncertainty),
              {}};
  }

  double tolerance_;
  std::tuple<Held...> held_;
  long double centre_ = 0;
  std::size_t elements_ = 0;
  std::size_t failures_ = 0;
  long double worst_excess_ = 0;
  GradientCheck worst_;
};

}  // namespace

template <auto F, std::size_t... I, class... Arguments>
static GradientCheck check_gradient(double tolerance, std::index_sequence<I...> /*indices*/, Arguments&... arguments) {
  static_assert(sizeof...(Arguments) >= kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  constexpr bool kChooses = ((kIsSelected<Bare<Arguments>> || kIsPaired<Arguments>) || ...);
  constexpr bool kIsByValue = !(kIsPaired<Arguments> || ...) && std::is_floating_point_v<ResultOf<F>> &&
                              (kChooses || ... || kIsDifferentiated<Bare<ParameterOf<F, std::min(I, kArity<F> - 1)>>>);
  return GradientChecker<
             F, kIsByValue,
             std::remove_pointer_t<typename decltype(choose_checked<F, I, Arguments, kChooses>())::type>...>(
             tolerance, arguments...)
      .run();
}

}  // namespace detail

/// Takes the arguments of ebb::gradient or of ebb::reverse, and changes none of them. Calls `F` at least four times for
/// each element.
template <auto F, class... Arguments>
static GradientCheck check_gradient(Tolerance allowed, Arguments&&... arguments) {
  return detail::check_gradient<F>(allowed.relative, std::index_sequence_for<Arguments...>(), arguments...);
}

template <auto F, class... Arguments>
static GradientCheck check_gradient(Arguments&&... arguments) {
  return ebb::check_gradient<F>(tolerance(0), arguments...);
}

template <class Callable, class... Arguments, detail::IfCallable<false, Callable, Arguments...> = true>
static GradientCheck check_gradient(Callable&& callable, Arguments&&... arguments) {
  return ebb::check_gradient<detail::kCallOf<std::remove_reference_t<Callable>, void, Arguments...>>(callable,
                                                                                                     arguments...);
}

}  // namespace ebb
EBB_END_IEEE
