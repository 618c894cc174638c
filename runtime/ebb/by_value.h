// Operators that return derivatives.
#pragma once

#include <ebb/detail/arguments/adjoints.h>
#include <ebb/detail/arguments/differentiated.h>
#include <ebb/detail/errors.h>

#include <mutex>

namespace ebb {

/// Selects an argument to differentiate with respect to. Where any argument is selected, only those are.
template <class T>
EBB_HOST_DEVICE detail::Selected<std::remove_reference_t<T>> wrt(T&& argument) {
  return {argument};
}

namespace detail {

template <auto F, unsigned Options = 0, class... Arguments>
EBB_INLINE static auto value_and_gradient_of(Arguments... arguments) {
  static_assert(std::is_floating_point_v<ResultOf<F>>,
                "ebb: a gradient is of a floating-point result; use ebb::value_with_pullback");
  require_derivative<Arguments...>();
  ResultSlot<ResultOf<F>> result;
  result.seed(1);
  std::tuple<> regions;
  Sweep sweep;
  run<Mode::Joint, F, Options>(sweep, result.slot(), regions, arguments...);
  return std::pair(result.take(), gather<true>(arguments...));
}

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

/// What a pullback owns: the tape, and the shadows that the tape points to.
template <auto F, class... Arguments>
class Recording {
 public:
  using Result = ResultOf<F>;
  using Key = Request<Mode::Split, F, 0, typename Arguments::Pass...>;

  template <class... Given>
  explicit Recording(Given&&... given) : arguments_(std::forward<Given>(given)...) {}

  Result forward() {
    std::apply(
        [&](auto&... arguments) {
          require_derivative<Arguments...>();
          std::tuple<> regions;
          records_ = run<Mode::Split, F>(sweep_, result_.slot(), regions, arguments...);
        },
        arguments_);
    if constexpr (std::is_class_v<Result>) {
      seeds_ = Adjoints::to_read(sweep_, std::addressof(result_.value()), 1, /*checks_constants=*/true);
      if (!is_nested()) seeding_ = sweep_.take_record();
    }
    return result_.take();
  }

  auto reverse(const Result& cotangent) {
    if (is_nested() && !records_.is_nested) return reverse_made_outside(cotangent);
    return reverse_here(cotangent);
  }

 private:
  static bool is_nested() { return (nesting_of(static_cast<Key*>(nullptr)) & kIsNested) != 0; }

  /// The tool knows this by its name, and never differentiates it.
  auto reverse_made_outside(const Result& cotangent) { return reverse_here(cotangent); }

  auto reverse_here(const Result& cotangent) {
    if (records_.is_nested != is_nested())
      throw LogicError("ebb: a pullback that a differentiated function has made can be called only by it");
    const std::lock_guard<std::mutex> lock(mutex_);
    if (std::exchange(interrupted_, true))
      throw LogicError("ebb: an earlier call of this pullback was ended by an exception");
    bool shares_exposed = false;
    if constexpr (std::is_class_v<Result>) {
      interrupted_ = false;
      seeds_.check(cotangent);
      interrupted_ = true;
      shares_exposed = seeds_.add(std::addressof(cotangent));
    } else {
      result_.seed(cotangent);
    }
    if (!is_nested()) {
      sweep_.begin_reversing();
      transpose_record(seeding_);
    }
    pull_back<Key>(sweep_, records_);
    if (shares_exposed) std::apply([](auto&... arguments) { (unshare(arguments), ...); }, arguments_);
    auto derivatives = std::apply([](auto&... arguments) { return gather<false>(arguments...); }, arguments_);
    interrupted_ = false;
    return derivatives;
  }

  Sweep sweep_;
  std::tuple<Arguments...> arguments_;
  ResultSlot<Result> result_;
  Adjoints seeds_;
  void* seeding_ = nullptr;
  Records records_;
  std::mutex mutex_;
  bool interrupted_ = false;
};

}  // namespace

}  // namespace detail

/// Takes a cotangent of a function's result to those of its arguments. It owns all that it needs, so it may outlive
/// them, and may be called any number of times. Copies share one tape.
template <class Recording>
class Pullback {
 public:
  explicit Pullback(std::shared_ptr<Recording> recording) : recording_(std::move(recording)) {}
  auto operator()(const typename Recording::Result& cotangent) const { return recording_->reverse(cotangent); }

 private:
  std::shared_ptr<Recording> recording_;
};

namespace detail {

template <auto F, unsigned Options = 0, std::size_t... I, class... Arguments>
static auto value_and_gradient(std::index_sequence<I...> /*indices*/, Arguments&&... arguments) {
  constexpr bool kSelects = (kIsSelected<Bare<Arguments>> || ...);
  return value_and_gradient_of<F, Options>(
      ByValueArgument<ParameterOf<F, I>, Arguments, kSelects>(std::forward<Arguments>(arguments))...);
}

template <auto F, std::size_t... I, class... Arguments>
static auto value_with_pullback(std::index_sequence<I...> /*indices*/, Arguments&&... arguments) {
  static_assert(kMayHoldFloats<ResultOf<F>>,
                "ebb: the function's result has no derivative; for one that writes to its arguments, use ebb::reverse");
  constexpr bool kSelects = (kIsSelected<Bare<Arguments>> || ...);
  using Made = Recording<F, ByValueArgument<ParameterOf<F, I>, Arguments, kSelects>...>;
  auto recording = std::make_shared<Made>(std::forward<Arguments>(arguments)...);
  auto value = recording->forward();
  return std::pair(std::move(value), Pullback<Made>(std::move(recording)));
}

}  // namespace detail

/// The result of `F`, and its gradient().
template <auto F, class... Arguments>
static auto value_and_gradient(Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == detail::kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return detail::value_and_gradient<F>(std::index_sequence_for<Arguments...>(), std::forward<Arguments>(arguments)...);
}

/// The derivative of `F` with respect to each differentiated argument: bare for one, in a std::tuple for several.
template <auto F, class... Arguments>
static auto gradient(Arguments&&... arguments) {
  return std::move(ebb::value_and_gradient<F>(std::forward<Arguments>(arguments)...).second);
}

/// The result of `F`, and its Pullback.
template <auto F, class... Arguments>
static auto value_with_pullback(Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == detail::kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return detail::value_with_pullback<F>(std::index_sequence_for<Arguments...>(), std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
