// Forward mode by value: a function's result, and a differential that can be called later.
#pragma once

#include <ebb/by_value.h>
#include <ebb/detail/rules/transposed_closure.h>
#include <ebb/forward.h>

#include <optional>

namespace ebb {
namespace detail {

/// A copy of an argument, to run the function on again. One of a polymorphic object could lose its dynamic type.
template <class Argument>
struct Replica;

template <class Parameter, class Argument>
struct Replica<PlainArgument<Parameter, Argument>> {
  using Value = std::decay_t<Argument>;
  using Inputs = std::tuple<>;
  static constexpr bool kIsPossible = std::is_copy_constructible_v<Value> && !std::is_pointer_v<Value> &&
                                      !std::is_polymorphic_v<Value> && std::is_convertible_v<const Value&, Parameter>;
  using Passed = PlainArgument<Parameter, const Value&>;

  template <class Given>
  static Inputs input(const Given& /*given*/) {
    return {};
  }
  template <std::size_t K, class Tangents>
  static Passed pass(const Value& value, const Tangents& /*tangents*/) {
    return Passed(value);
  }
};

template <class T>
struct InputReplica {
  using Value = std::remove_const_t<T>;
  using Inputs = std::tuple<Value>;
  static constexpr bool kIsPossible = std::is_const_v<T> && !std::is_polymorphic_v<T>;
  using Passed = DirectedArgument<const Value&>;

  template <class Given>
  static Inputs input(const Given& given) {
    if constexpr (kIsSelected<Given>)
      return Inputs(static_cast<Value>(given.argument));
    else
      return Inputs(static_cast<Value>(given));
  }
  template <std::size_t K, class Tangents>
  static Passed pass(const Value& value, const Tangents& tangents) {
    Updater<int, false> shapes(0);
    zip(shapes, value, std::get<K>(tangents));
    return ebb::active(value, std::get<K>(tangents));
  }
};

template <class T, bool IsReference>
struct Replica<ScalarArgument<T, IsReference>> : InputReplica<const T> {};
template <class T>
struct Replica<ObjectArgument<T>> : InputReplica<T> {};

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

/// Where copies of the arguments hold all that the function reads, and it has no effect, each product is one run of
/// forward mode on them. Otherwise the function runs once, and a product calls its pullback for each value of its
/// result.
template <auto F, class Indices, class... Arguments>
class Linearisation;

template <auto F, std::size_t... I, class... Arguments>
class Linearisation<F, std::index_sequence<I...>, Arguments...> {
 public:
  using Result = ResultOf<F>;
  using Inputs = decltype(std::tuple_cat(std::declval<typename Replica<Arguments>::Inputs>()...));

  template <class... Given>
  Result start(Given&&... given) {
    if constexpr (kIsPossible) {
      if (late<int>(static_cast<Width<Key>*>(nullptr)) > 0) {
        copies_.emplace(copy_of<Arguments>(given)...);
        return call_any<F>(std::as_const(std::get<I>(*copies_))...);
      }
    }
    Inputs shapes = std::tuple_cat(Replica<Arguments>::input(given)...);
    auto made = ebb::value_with_pullback<F>(std::forward<Given>(given)...);
    transposed_.emplace(Transposed{std::move(made.second),
                                   {std::tuple<Result>(made.first), nullptr, true},
                                   {std::move(shapes), nullptr, false},
                                   "a function that it calls",
                                   "with_differential"});
    return std::move(made.first);
  }

  template <class... Tangents>
  Result operator()(const Tangents&... given) const {
    const Inputs tangents(given...);
    if constexpr (kIsPossible) {
      std::tuple<> regions;
      if (copies_)
        return ForwardInPlace<F, kOptions>()(
                   regions, Replica<Arguments>::template pass<inputs_before(I)>(std::get<I>(*copies_), tangents)...)
            .second;
    }
    return std::get<0>((*transposed_)(tangents));
  }

 private:
  static constexpr bool kIsPossible = (Replica<Arguments>::kIsPossible && ...);
  static constexpr unsigned kOptions = kIfRepeatable | kIfDetached | kIfDifferentiable;
  using Key = Request<Mode::Forward, F, kOptions, typename Replica<Arguments>::Passed::Pass...>;
  using Transposed = TransposedClosure<Pullback<Recording<F, Arguments...>>, std::tuple<Result>, Inputs>;

  static constexpr std::size_t inputs_before(std::size_t end) {
    return ((I < end ? std::tuple_size_v<typename Replica<Arguments>::Inputs> : 0) + ...);
  }

  template <class Argument, class Given>
  static decltype(auto) copy_of(const Given& given) {
    if constexpr (kHasDerivative<Argument>)
      return typename Replica<Argument>::Value(std::get<0>(Replica<Argument>::input(given)));
    else
      return given;
  }

  std::optional<std::conditional_t<kIsPossible, std::tuple<typename Replica<Arguments>::Value...>, bool>> copies_;
  std::optional<Transposed> transposed_;
};

}  // namespace

}  // namespace detail

/// Takes a tangent for each differentiated argument of a function to that of its result. It owns all that it needs, so
/// it may outlive the arguments, and may be called any number of times.
template <class Linearisation>
class Differential {
 public:
  explicit Differential(std::shared_ptr<const Linearisation> state) : state_(std::move(state)) {}

  template <class... Tangents>
  auto operator()(const Tangents&... tangents) const {
    static_assert(sizeof...(Tangents) == std::tuple_size_v<typename Linearisation::Inputs>,
                  "ebb: pass a tangent for each differentiated argument");
    return (*state_)(tangents...);
  }

 private:
  std::shared_ptr<const Linearisation> state_;
};

namespace detail {

template <auto F, std::size_t... I, class... Arguments>
static auto value_with_differential(std::index_sequence<I...> /*indices*/, Arguments&&... arguments) {
  constexpr bool kSelects = (kIsSelected<Bare<Arguments>> || ...);
  using Made = Linearisation<F, std::index_sequence<I...>, ByValueArgument<ParameterOf<F, I>, Arguments, kSelects>...>;
  auto state = std::make_shared<Made>();
  auto value = state->start(std::forward<Arguments>(arguments)...);
  return std::pair(std::move(value), Differential<Made>(std::move(state)));
}

}  // namespace detail

/// The result of `F`, and its Differential.
template <auto F, class... Arguments>
static auto value_with_differential(Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == detail::kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  return detail::value_with_differential<F>(std::index_sequence_for<Arguments...>(),
                                            std::forward<Arguments>(arguments)...);
}

}  // namespace ebb
