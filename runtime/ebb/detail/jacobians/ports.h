// A function as a map from one flat vector to another: the parameters of its inputs are the columns of its Jacobian,
// and those of its outputs the rows.
//
// The function is always given the caller's own arguments. Where all its inputs and outputs are pointers to the type of
// the matrix, their shadows are the vectors of a product themselves. Otherwise they are in mirrors.
#pragma once

#include <ebb/by_value.h>
#include <ebb/detail/errors.h>
#include <ebb/matrix.h>

namespace ebb {
namespace detail {

template <class T, bool IsInput, bool IsOutput>
struct Elements {
  T* values;
  std::size_t count;
};

template <class T>
struct OutputObject {
  T& argument;
};

/// Which columns and rows belong to one argument.
struct Share {
  std::size_t first_column = 0;
  std::size_t columns = 0;
  std::size_t first_row = 0;
  std::size_t rows = 0;
};

/// Calls `visit(count, run)` for each run of parameters, and reaches a tensor's as any function would.
template <class Object, class Call>
struct RunVisitor : Visitor {
  explicit RunVisitor(Call& given) : call(&given) {}

  template <class T>
  void floats(std::size_t count, T* run) {
    if (!frozen) (*call)(count, run);
  }
  template <class W>
  void whole(W& value) {
    if (!frozen) (*call)(value.size(), static_cast<LikeObject<Object, W>&>(value).data());
  }

  Call* call;
};

template <class Object, class Call>
void visit_runs(Object& object, Call&& call) {
  RunVisitor<Object, std::remove_reference_t<Call>> visit(call);
  zip(visit, object);
}

struct RunCounter {
  template <class T>
  void operator()(std::size_t count, const T* /*run*/) {
    total += count;
  }
  std::size_t total = 0;
};

template <class Object>
std::size_t count_parameters(const Object& object) {
  RunCounter counter;
  visit_runs(object, counter);
  return counter.total;
}

enum class Transport : std::uint8_t { Shift, Gather };

/// Moves values between the runs of an object and a flat array.
template <Transport How, class T>
struct RunMover {
  template <class Element>
  void operator()(std::size_t count, Element* run) {
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (How == Transport::Shift) run[i] += static_cast<Element>(flat[at + i]);
      if constexpr (How == Transport::Gather) flat[at + i] = static_cast<T>(run[i]);
    }
    at += count;
  }

  T* flat;
  std::size_t at = 0;
};

template <Transport How, class Object, class T>
void transport(Object& object, T* flat) {
  visit_runs(object, RunMover<How, T>{flat});
}

template <class Object, class T>
void gather_exactly(const Object& object, T* flat, std::size_t count) {
  if (count_parameters(object) != count)
    throw InvalidArgument("ebb: the function changes the size of an output; size it before the call");
  transport<Transport::Gather>(object, flat);
}

// A port is one argument. `Type` is how the flat function takes it, and `given()` what that passes on.

template <class Parameter, class Argument>
struct PlainPort {
  static constexpr bool kIsInput = false;
  static constexpr bool kIsOutput = false;
  static constexpr bool kIsRestored = false;
  using Element = void;
  // The function may run several times, so nothing is moved from.
  using Lent = PlainArgument<Parameter, std::remove_reference_t<Argument>&>;
  using Type = typename Lent::Pass::Type;

  static Type given(Type passed) { return static_cast<Type>(passed); }
  static std::size_t count() { return 0; }
  static bool overlaps(Addresses /*other*/) { return false; }
  Lent lend() const { return Lent(argument); }

  std::remove_reference_t<Argument>& argument;
};

template <class Parameter, class E, bool IsInput, bool IsOutput>
struct PointerPort {
  static constexpr bool kIsInput = IsInput;
  static constexpr bool kIsOutput = IsOutput;
  static constexpr bool kIsRestored = IsOutput || !std::is_convertible_v<const E*, Parameter>;
  using Element = std::remove_const_t<E>;
  using Type = std::conditional_t<kIsRestored, E*, const E*>;
  static_assert(std::is_floating_point_v<Element>, "ebb: a pointer to inputs or outputs is to floating-point values");

  template <class Given>
  PointerPort(const Given& elements) : values(elements.values), size(elements.count) {}  // NOLINT(*-explicit-*)

  static Type given(Type passed) { return passed; }
  std::size_t count() const { return size; }
  bool overlaps(Addresses other) const { return Addresses::of(values, size).meets(other); }
  Block<E> objects() const { return {values, size}; }
  Block<E> floats() const { return objects(); }

  template <class T>
  static void gather(const Element* passed, T* flat, std::size_t count) {
    RunMover<Transport::Gather, T>{flat}(count, passed);
  }

  static std::vector<Element> zeros_for(Type /*passed*/, std::size_t count) { return std::vector<Element>(count); }

  E* values;
  std::size_t size;
};

/// `Object` is the caller's, and `Value` what it is converted to.
template <class Parameter, class Object, class Value, bool IsInput, bool IsOutput>
struct ObjectPort {
  static constexpr bool kIsInput = IsInput;
  static constexpr bool kIsOutput = IsOutput;
  // An output that is no more than its floating values can be put back, so the function stays repeatable.
  static constexpr bool kIsRestored =
      IsOutput && (std::is_floating_point_v<Value> || (kIsFloatingRange<Value> && !kIsWhole<Value>));
  static constexpr bool kIsConverted = !std::is_same_v<std::remove_const_t<Object>, Value>;
  using Element = void;
  using Type = std::conditional_t<kIsWritable<Parameter> || IsOutput, Value&, const Value&>;
  static_assert(!std::is_pointer_v<Value> && !std::is_array_v<Value>,
                "ebb: a pointer or an array also takes its element count: ebb::wrt(p, n) or ebb::output(p, m)");

  template <class Given>
  ObjectPort(Given&& wrapped) : argument(unwrap(wrapped)) {}  // NOLINT(*-explicit-*, *-forwarding-reference-overload)

  template <class Given>
  static auto& unwrap(Given& wrapped) {
    if constexpr (IsOutput || kIsSelected<Bare<Given>>)
      return wrapped.argument;
    else
      return wrapped;
  }

  /// The function may run several times, so only a copy is moved from.
  static std::conditional_t<std::is_rvalue_reference_v<Parameter>, Value, Type> given(Type passed) {
    return passed;  // NOLINT(bugprone-return-const-ref-from-parameter): it binds no temporary
  }
  std::size_t count() const { return count_parameters(argument); }

  bool overlaps(Addresses other) const {
    bool found = false;
    visit_runs(std::as_const(argument),
               [&](std::size_t size, const auto* run) { found |= Addresses::of(run, size).meets(other); });
    return found;
  }

  Block<std::remove_reference_t<Type>> objects() { return {std::addressof(argument), 1}; }

  auto floats() {
    if constexpr (std::is_floating_point_v<Value>)
      return objects();
    else
      return Block<Bare<decltype(*argument.data())>>{argument.data(), static_cast<std::size_t>(argument.size())};
  }

  template <class T>
  static void gather(const Value& passed, T* flat, std::size_t count) {
    gather_exactly(passed, flat, count);
  }

  static Value zeros_for(Type passed, std::size_t /*count*/) { return blank_like(passed); }

  std::conditional_t<kIsConverted, Value, Object&> argument;
};

template <class Parameter, class Argument, bool Selects, class Given = Bare<Argument>>
struct PortChoice {
  using Type =
      std::conditional_t<!Selects && kIsDifferentiated<Bare<Parameter>>,
                         ObjectPort<Parameter, std::remove_reference_t<Argument>, Bare<Parameter>, true, false>,
                         PlainPort<Parameter, Argument>>;
};
template <class Parameter, class Argument, bool Selects, class T>
struct PortChoice<Parameter, Argument, Selects, Selected<T>> {
  using Value = std::conditional_t<std::is_floating_point_v<Bare<Parameter>>, Bare<Parameter>, Bare<T>>;
  using Type = ObjectPort<Parameter, T, Value, true, false>;
};
template <class Parameter, class Argument, bool Selects, class T>
struct PortChoice<Parameter, Argument, Selects, OutputObject<T>> {
  using Type = ObjectPort<Parameter, T, T, false, true>;
};
template <class Parameter, class Argument, bool Selects, class T, bool IsInput, bool IsOutput>
struct PortChoice<Parameter, Argument, Selects, Elements<T, IsInput, IsOutput>> {
  using Type = PointerPort<Parameter, T, IsInput, IsOutput>;
};

template <class T>
inline constexpr bool kSelectsInput = kIsSelected<T>;
template <class T, bool IsOutput>
inline constexpr bool kSelectsInput<Elements<T, true, IsOutput>> = true;

template <auto F, class Indices, class... Arguments>
struct PortsOf;
template <auto F, std::size_t... I, class... Arguments>
struct PortsOf<F, std::index_sequence<I...>, Arguments...> {
  static_assert(sizeof...(Arguments) == kArity<F>,
                "ebb: pass an argument for each parameter, the object of a method first");
  static constexpr bool kSelects = (kSelectsInput<Bare<Arguments>> || ...);
  using Type = std::tuple<typename PortChoice<ParameterOf<F, I>, Arguments, kSelects>::Type...>;
};

template <auto F, class... Arguments>
using PortsFor = typename PortsOf<F, std::index_sequence_for<Arguments...>, Arguments...>::Type;

/// The floating type that a value is made of, as far as its declaration tells; otherwise void.
template <class T, class = void>
struct ScalarIn {
  using Type = std::conditional_t<std::is_floating_point_v<T>, T, void>;
};
template <class T>
struct ScalarIn<T, std::void_t<typename T::value_type>> : ScalarIn<std::remove_cv_t<typename T::value_type>> {};
template <class P, class E, bool IsInput, bool IsOutput>
struct ScalarIn<PointerPort<P, E, IsInput, IsOutput>> : ScalarIn<std::remove_const_t<E>> {};
template <class P, class O, class Value, bool IsInput, bool IsOutput>
struct ScalarIn<ObjectPort<P, O, Value, IsInput, IsOutput>> : ScalarIn<Value> {};

/// The type of a matrix that is returned: the widest that is known among the ports and the result, or else double.
template <class Result, class Ports>
struct ElementFor;
template <class Result, class... Ports>
struct ElementFor<Result, std::tuple<Ports...>> {
  template <class T>
  static constexpr bool kHas =
      (std::is_same_v<typename ScalarIn<Result>::Type, T> || ... || std::is_same_v<typename ScalarIn<Ports>::Type, T>);
  using Type = std::conditional_t<kHas<long double>, long double,
                                  std::conditional_t<kHas<float> && !kHas<double>, float, double>>;
};

}  // namespace detail

/// Selects `count` elements as inputs of a Jacobian or a Hessian.
template <class T, class Count>
detail::Elements<T, true, false> wrt(T* values, Count count) {
  return {values, detail::checked_count(values, count, "ebb::wrt: the pointer is null, or the count is negative")};
}

/// Selects `count` elements, which the function writes, as outputs of a Jacobian.
template <class T, class Count>
detail::Elements<T, false, true> output(T* values, Count count) {
  return {values, detail::checked_count(values, count, "ebb::output: the pointer is null, or the count is negative")};
}

/// Selects the floating values of an object, which the function writes but does not resize.
template <class T>
detail::OutputObject<T> output(T& object) {
  return {object};
}

/// For elements that the function updates: their initial values are inputs, and their final values outputs.
template <class T>
detail::Elements<T, true, true> output(detail::Elements<T, true, false>&& inputs) {
  return {inputs.values, inputs.count};
}

}  // namespace ebb
