// Applies a rule that is not from scalars to a scalar. It is called as it stands, and its pullback is kept on the tape.
#pragma once

#include <ebb/parameters.h>
#include <ebb/rule.h>
#include <ebb/shadow.h>

#include <optional>
#include <string>

namespace ebb::detail {

// What a parameter is to its rule. `T` is its type, or an rvalue reference for a class that is passed by value.

/// Has no derivative.
template <class T>
struct Passive {
  using Type = T;
};

/// The pullback returns its derivative.
template <class T>
struct Differentiable {
  using Type = T;
};

/// The rule declares the ranges that it leads to.
template <class T>
struct InMemory {
  using Type = T;
};

template <class Parameter>
struct InputsOf {
  using Types = std::tuple<>;
};
template <class T>
struct InputsOf<Differentiable<T>> {
  using Types = std::tuple<std::remove_cv_t<std::remove_reference_t<T>>>;
};

/// The adjoints of the scalars that a call passes in registers: the result's first, then one for each operand.
inline constexpr std::size_t kSlotBytes = 16;

inline char* new_slots(Sweep& sweep, std::size_t count) {
  struct alignas(kSlotBytes) Adjoint {
    char bytes[kSlotBytes];
  };
  return sweep.allocate_zeros<Adjoint>(count)->bytes;
}

/// A scalar's derivative may be of any arithmetic type.
template <class T>
using Widened = std::conditional_t<std::is_arithmetic_v<T>, double, T>;

template <class Given, class... Inputs>
inline constexpr bool kAreDerivatives = std::is_void_v<Given> && sizeof...(Inputs) == 0;
template <class Given, class Input>
inline constexpr bool kAreDerivatives<Given, Input> = std::is_same_v<Widened<Given>, Widened<Input>>;
template <template <class...> class List, class... Given, class First, class Second, class... Rest>
inline constexpr bool kAreDerivatives<List<Given...>, First, Second, Rest...> =
    std::is_same_v<std::tuple<Widened<Given>...>, std::tuple<Widened<First>, Widened<Second>, Widened<Rest>...>>;

struct NotCallable {};

template <class Pullback, class... Cotangent>
auto call_pullback(const Pullback& pullback, [[maybe_unused]] Wanted wanted, Cotangent&&... cotangent) {
  if constexpr (std::is_invocable_v<const Pullback&, Cotangent..., Wanted>)
    return pullback(std::forward<Cotangent>(cotangent)..., wanted);
  else if constexpr (std::is_invocable_v<const Pullback&, Cotangent...>)
    return pullback(std::forward<Cotangent>(cotangent)...);
  else
    return NotCallable();
}

/// Lets the tool check a pullback. `Cotangent` is void where the result has no derivative.
template <class Made, class Cotangent, class... Inputs>
struct GeneralRule {
  template <class Pullback>
  static auto call(const Pullback& pullback) {
    if constexpr (std::is_void_v<Cotangent>)
      return std::common_type<decltype(call_pullback(pullback, Wanted()))>();
    else
      return std::common_type<decltype(call_pullback(pullback, Wanted(), std::declval<Cotangent>()))>();
  }
  using Given = typename decltype(call(std::declval<const Made&>().pullback))::type;
  enum : bool { kFits = kAreDerivatives<Given, Inputs...> };
};

/// The reverse of one call. `Inputs` is a tuple of the types whose derivatives the pullback returns.
template <class Pullback, class Cotangent, class Inputs>
struct RuleCall {
  static constexpr std::size_t kInputs = std::tuple_size_v<Inputs>;
  using Blank = std::conditional_t<std::is_void_v<Cotangent>, bool, Cotangent>;

  RuleCall(Pullback&& made, Blank zeros) : pullback(std::move(made)), blank(std::move(zeros)) {}

  void reverse(bool is_last) {
    bool is_needed = false;
    for (DeclaredRange* range = ranges; range != nullptr; range = range->next) is_needed |= range->take();
    if constexpr (std::is_void_v<Cotangent>) {
      if (is_needed) pull(std::make_index_sequence<kInputs>());
    } else {
      Cotangent cotangent(blank);
      if (result.take(std::addressof(cotangent)) || is_needed)
        pull(std::make_index_sequence<kInputs>(), std::move(cotangent));
    }
    if (is_last) pullback.reset();
  }

  template <std::size_t... I, class... Given>
  void pull(std::index_sequence<I...> /*inputs*/, Given&&... cotangent) {
    const Wanted wanted(((inputs[I].has_any() ? 1ULL << I : 0) | ... | 0ULL));
    if constexpr (kInputs == 0) {
      call_pullback(*pullback, wanted, std::forward<Given>(cotangent)...);
    } else {
      auto derivatives = call_pullback(*pullback, wanted, std::forward<Given>(cotangent)...);
      if constexpr (kInputs == 1)
        add<0>(derivatives);
      else
        (add<I>(std::get<I>(derivatives)), ...);
    }
    for (DeclaredRange* range = ranges; range != nullptr; range = range->next) range->give();
  }

  template <std::size_t I, class Derivative>
  void add(Derivative& derivative) const {
    if (!inputs[I].has_any()) return;
    auto term = static_cast<std::tuple_element_t<I, Inputs>>(std::move(derivative));
    inputs[I].add(std::addressof(term));
  }

  std::optional<Pullback> pullback;
  Blank blank;
  Adjoints result;
  std::array<Adjoints, kInputs> inputs;
  DeclaredRange* ranges = nullptr;
};

/// Makes constants of the values in an object that has just been written.
struct Clearer : Visitor {
  explicit Clearer(Sweep& owner) : sweep(&owner) {}

  template <class T>
  void floats(std::size_t count, T* run) {
    sweep->note([record = sweep->clear(run, static_cast<long>(count * sizeof(T)))] { replay(record); });
  }
  template <class W>
  void whole(W& /*value*/) {}

  Sweep* sweep;
};

/// One call of a function that has a rule. `Value` is its result, and `Cotangent` that too, or void.
template <class Value, class Cotangent, class... Parameters>
class RuleApplication {
  static constexpr bool kIsInMemory = !std::is_void_v<Value> && !std::is_scalar_v<Value>;
  using Inputs = decltype(std::tuple_cat(std::declval<typename InputsOf<Parameters>::Types>()...));
  using Returned = std::conditional_t<kIsInMemory, void, Value>;

 public:
  /// Bit i of `active` is set where operand i may have a derivative. The address of a result comes first among those.
  RuleApplication(Sweep& sweep, void* result, char* slots, unsigned long active, const char* name)
      : sweep_(sweep), result_(result), slots_(slots), active_(active), name_(name) {}

  template <class Function, class Rule>
  Returned operator()(Function function, Rule rule, typename Parameters::Type... arguments) {
    operand_ = kIsInMemory ? 1 : 0;
    ((find(Parameters(), arguments), ++operand_), ...);
    if (!is_needed_) {
      if constexpr (kIsInMemory) {
        Clearer clearer(sweep_);
        return zip(clearer, *::new (result_) Value(function(std::forward<typename Parameters::Type>(arguments)...)));
      } else {
        return function(std::forward<typename Parameters::Type>(arguments)...);
      }
    }
    const Declarations declared(sweep_);
    auto made = rule(std::forward<typename Parameters::Type>(arguments)...);
    operand_ = kIsInMemory ? 1 : 0;
    ((check(Parameters(), arguments, declared.first()), ++operand_), ...);
    if constexpr (kIsInMemory) ::new (result_) Value(std::move(made.value));
    note(std::move(made.pullback), declared.first());
    if constexpr (std::is_scalar_v<Value>) return static_cast<Value>(made.value);
  }

 private:
  bool is_active() const { return (active_ >> operand_ & 1U) != 0; }

  template <class T, class Argument>
  void find(Passive<T> /*role*/, const Argument& /*argument*/) {}

  template <class T, class Argument>
  void find(InMemory<T> /*role*/, const Argument& /*argument*/) {
    is_needed_ = true;
  }

  template <class T, class Argument>
  void find(Differentiable<T> /*role*/, [[maybe_unused]] const Argument& argument) {
    Adjoints& found = inputs_[input_++];
    if (!is_active()) return;
    if constexpr (std::is_floating_point_v<T>)
      found = Adjoints(sweep_, slots_ + kSlotBytes * (operand_ + 1));
    else
      found = Adjoints::to_read(sweep_, std::addressof(argument));
    is_needed_ = is_needed_ || found.has_any();
  }

  template <class Role, class Argument>
  void check(Role /*role*/, const Argument& /*argument*/, const DeclaredRange* /*ranges*/) {}

  // A range that the rule forgets would lose its derivative in silence.
  template <class T, class Argument>
  void check(InMemory<T> /*role*/, [[maybe_unused]] const Argument& argument, const DeclaredRange* ranges) {
    const void* address = nullptr;
    if constexpr (std::is_floating_point_v<Argument>) {
      address = &argument;
    } else if constexpr (std::is_pointer_v<Argument> && std::is_floating_point_v<std::remove_pointer_t<Argument>>) {
      if (argument == nullptr) return;
      address = argument;
    }
    if (!is_active()) return address != nullptr ? sweep_.check_plain(address, address) : void();
    for (const DeclaredRange* range = ranges; range != nullptr; range = range->next)
      if (address == nullptr || address_of(address) - range->begin <= range->end - range->begin) return;
    throw std::logic_error(std::string("ebb: the rule for '") + name_ +
                           "' declares no range for one of its pointers; use ebb::reads, ebb::writes or ebb::updates");
  }

  template <class Pullback>
  void note(Pullback pullback, DeclaredRange* ranges) {
    using Call = RuleCall<Pullback, Cotangent, Inputs>;
    Call* call = nullptr;
    if constexpr (std::is_class_v<Cotangent>) {
      const Value* value = std::launder(static_cast<Value*>(result_));
      call = sweep_.make<Call>(std::move(pullback), blank_like(*value));
      call->result = Adjoints::to_write(sweep_, value);
    } else {
      call = sweep_.make<Call>(std::move(pullback), typename Call::Blank());
      if constexpr (!std::is_void_v<Cotangent>) call->result = Adjoints(sweep_, slots_);
    }
    call->inputs = inputs_;
    call->ranges = ranges;
    for (DeclaredRange* range = ranges; range != nullptr; range = range->next) range->find_written(sweep_);
    sweep_.note([call, is_last = sweep_.is_reversed_once()] { call->reverse(is_last); });
  }

  Sweep& sweep_;
  void* result_;
  char* slots_;
  unsigned long active_;
  const char* name_;
  std::array<Adjoints, std::tuple_size_v<Inputs>> inputs_;
  std::size_t input_ = 0;
  unsigned operand_ = 0;
  bool is_needed_ = false;
};

}  // namespace ebb::detail
