// Applies a rule that is not from scalars to a scalar. It is called as it stands. Its differential is then called at
// once, or else its pullback is kept on the tape.
#pragma once

#include <ebb/detail/arguments/arguments.h>
#include <ebb/detail/rules/captures.h>
#include <ebb/detail/rules/transposed_closure.h>
#include <ebb/detail/sweep/finite.h>
#include <ebb/shadow.h>

#include <cfenv>
#include <iterator>
#include <optional>

namespace ebb::detail {

// What a parameter is to its rule. `T` is its type, or an rvalue reference for a class that is passed by value.

/// Has no derivative.
template <class T>
struct Passive {
  using Type = T;
};

/// The closures take and give its derivative.
template <class T>
struct Differentiable {
  using Type = T;
};

/// The rule declares the ranges that it leads to. `Pointers` are the offsets of a class's pointers to floating values.
template <class T, std::size_t... Pointers>
struct InMemory {
  using Type = T;
};

template <class Parameter>
struct InputsOf {
  using Types = std::tuple<>;
  template <class Argument>
  static Types copy(const Argument& /*argument*/) {
    return {};
  }
};

template <class T>
struct InputsOf<Differentiable<T>> {
  using Types = std::tuple<std::remove_cv_t<std::remove_reference_t<T>>>;
  static Types copy(const std::remove_reference_t<T>& argument) { return Types(argument); }
};

/// A container or an array of pointers to floating values.
template <class T, class = void>
inline constexpr bool kHoldsPointers = false;
template <class T>
inline constexpr bool kHoldsPointers<T, std::void_t<decltype(**std::begin(std::declval<const T&>()))>> =
    std::is_pointer_v<std::decay_t<decltype(*std::begin(std::declval<const T&>()))>> &&
    std::is_floating_point_v<std::decay_t<decltype(**std::begin(std::declval<const T&>()))>> &&
    !std::is_array_v<std::remove_reference_t<decltype(*std::begin(std::declval<const T&>()))>>;

inline char* new_slots(Sweep& sweep, std::size_t count) {
  struct alignas(kSlotBytes) Adjoint {
    char bytes[kSlotBytes];
  };
  return sweep.allocate_zeros<Adjoint>(count)->bytes;
}

/// The reverse of one call. `pull(wanted, cotangents)` takes a tuple of `Outputs` to one of `Inputs`. Ebb's own
/// closures take symbolic zeros as they are, and a user's may compute with them.
template <class Pull, class Outputs, class Inputs, bool IsUsers>
struct RuleCall {
  RuleCall(Pull&& made, Outputs zeros) : pull(std::move(made)), blank(std::move(zeros)) {}

  void reverse(bool is_last) {
    bool is_needed = false;
    for (DeclaredRange* range = ranges; range != nullptr; range = range->next) is_needed |= range->take();
    Outputs cotangents(blank);
    if constexpr (std::tuple_size_v<Outputs> > 0) is_needed |= result.take(std::addressof(std::get<0>(cotangents)));
    if (is_needed) add(std::move(cotangents), std::make_index_sequence<std::tuple_size_v<Inputs>>());
    if (is_last) pull.reset();
  }

  template <std::size_t... I>
  void add(Outputs cotangents, std::index_sequence<I...> /*inputs*/) {
    if constexpr (IsUsers && std::tuple_size_v<Outputs> > 0) result.shape_zeros(std::get<0>(cotangents));
    [[maybe_unused]] Inputs derivatives =
        (*pull)(Wanted(((inputs[I].has_any() ? 1ULL << I : 0) | ... | 0ULL)), std::move(cotangents));
    ((inputs[I].has_any() ? check_if_asked(std::get<I>(derivatives)) : void()), ...);
    ((inputs[I].has_any() && inputs[I].add(std::addressof(std::get<I>(derivatives)))), ...);
    for (DeclaredRange* range = ranges; range != nullptr; range = range->next) range->give();
  }

  std::optional<Pull> pull;
  Outputs blank;
  Adjoints result;
  std::array<Adjoints, std::tuple_size_v<Inputs>> inputs;
  DeclaredRange* ranges = nullptr;
};

/// Makes constants of the values in an object that has just been written.
struct Clearer : Visitor {
  explicit Clearer(Sweep& owner) : sweep(&owner) {}

  template <class T>
  void floats(std::size_t count, T* run) {
    const auto bytes = static_cast<long>(count * sizeof(T));
    if (!sweep->is_forward())
      sweep->note([record = sweep->clear(run, bytes)] { transpose_record(record); });
    else if (char* shadow = sweep->erase_cells(run, bytes))
      std::memset(shadow, 0, count * sizeof(T));
  }
  template <class W>
  void whole(W& /*value*/) {}

  Sweep* sweep;
};

/// Gives each symbolic zero in a tangent the shape of its value.
struct ZeroShaper : Visitor {
  template <class T>
  void floats(std::size_t /*count*/, T* /*tangents*/, T* /*values*/) {}
  template <class W>
  void whole(W& tangent, const W& value) {
    if (tangent.is_null()) tangent = WholeTraits<W>::shaped_null(value.shape());
  }
};

/// One call of a function that has a rule. `Value` is its result, and `Cotangent` that too, or void. `Kept` are the
/// Captures of the closure that waits on the tape.
template <Flow D, Watch Watched, class Value, class Cotangent, class Kept, class... Parameters>
class RuleApplication {
  static constexpr bool kIsInMemory = !std::is_void_v<Value> && !std::is_scalar_v<Value>;
  static constexpr bool kIsUsers = Watched != Watch::Nothing;
  // No argument hides a pointer, which would still lead to the original.
  static constexpr bool kTakesDecoys = kIsUsers && (kMayBeDecoy<typename Parameters::Type> || ...) &&
                                       ((std::is_arithmetic_v<std::remove_pointer_t<typename Parameters::Type>> ||
                                         std::is_enum_v<typename Parameters::Type>) &&
                                        ...);
  using Inputs = decltype(std::tuple_cat(std::declval<typename InputsOf<Parameters>::Types>()...));
  using Outputs = OutputsOf<Cotangent>;
  using Returned = std::conditional_t<kIsInMemory, void, Value>;

 public:
  /// Bit i of `active` is set where operand i may have a derivative. The address of a result comes first among those.
  RuleApplication(Sweep& sweep, void* result, char* slots, unsigned long active, const char* name)
      : sweep_(sweep), result_(result), slots_(slots), active_(active), name_(name) {}

  template <class Function, class Rule>
  Returned operator()(Function function, Rule rule, typename Parameters::Type... arguments) {
    using Made = decltype(rule(std::forward<typename Parameters::Type>(arguments)...));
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
    // The rule may move from its arguments, whose shapes a differential needs.
    auto shapes = [&] {
      if constexpr (D == Flow::Forward || !kHasPullback<Made>)
        return std::tuple_cat(InputsOf<Parameters>::copy(arguments)...);
      else
        return std::tuple<>();
    }();
    Declarations declared(sweep_, name_, Watched);
    operand_ = kIsInMemory ? 1 : 0;
    ((note_if_constant(arguments, declared), ++operand_), ...);
    Made made = declared.run([&] {
      if constexpr (kTakesDecoys) {
        static thread_local unsigned long passed = 0;
        Made given =
            Decoys::is_due(passed) ? run_on_decoys(declared, function, rule, arguments...) : rule(arguments...);
        ++passed;
        return given;
      } else {
        return rule(std::forward<typename Parameters::Type>(arguments)...);
      }
    });
    operand_ = kIsInMemory ? 1 : 0;
    ((check(Parameters(), arguments, declared), ++operand_), ...);
    declared.check_writes();
    if constexpr (kIsInMemory) ::new (result_) Value(std::move(made.value));
    ranges_ = declared.first();
    try {
      if constexpr (D == Flow::Forward)
        push(made, std::move(shapes), std::make_index_sequence<std::tuple_size_v<Inputs>>());
      else
        note(pullback_of(made, std::move(shapes)));
    } catch (...) {
      // The caller does not yet own the result.
      if constexpr (kIsInMemory) std::destroy_at(value());
      throw;
    }
    if constexpr (std::is_scalar_v<Value>) return static_cast<Value>(made.value);
  }

 private:
  bool is_active() const { return (active_ >> operand_ & 1U) != 0; }

  template <class T, class Argument>
  void find(Passive<T> /*role*/, const Argument& /*argument*/) {}

  template <class T, std::size_t... Pointers, class Argument>
  void find(InMemory<T, Pointers...> /*role*/, const Argument& /*argument*/) {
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

  template <class Argument>
  void note_if_constant([[maybe_unused]] const Argument& argument, [[maybe_unused]] Declarations& declared) const {
    if constexpr (std::is_pointer_v<Argument> && std::is_floating_point_v<std::remove_pointer_t<Argument>>)
      if (!is_active()) declared.add_constant(argument);
  }

  template <class Function, class Rule, class... Arguments>
  [[gnu::noinline]] auto run_on_decoys(Declarations& declared, Function function, Rule rule, Arguments... arguments) {
    Decoys decoys;
    const auto note_pointer = [&]([[maybe_unused]] auto argument) {
      if constexpr (std::is_pointer_v<decltype(argument)>) decoys.note(argument, !kMayBeDecoy<decltype(argument)>);
    };
    const auto replace = [&]([[maybe_unused]] auto role, auto argument) {
      if constexpr (kMayBeDecoy<decltype(argument)> && std::is_same_v<decltype(role), InMemory<decltype(argument)>>)
        return decoys.replace(sweep_, argument);
      else
        return argument;
    };
    (note_pointer(arguments), ...);
    declared.use(&decoys);
    std::fexcept_t flag;
    std::fegetexceptflag(&flag, FE_INVALID);
    std::feclearexcept(FE_INVALID);
    auto made = rule(replace(Parameters(), arguments)...);
    [[maybe_unused]] const bool was_invalid = std::fetestexcept(FE_INVALID) != 0;
    if (!was_invalid) std::fesetexceptflag(&flag, FE_INVALID);
    declared.use(nullptr);
    if (declared.first() == nullptr) return made;
    if (!decoys.finish()) declared.first()->refuse_change();
    bool is_short = declared.has_written_mark();
    if constexpr (std::is_floating_point_v<Value>) {
      const auto given = static_cast<Value>(made.value);
      is_short = is_short || Decoys::is_marked(given);
      // A mark that is only compared leaves no trace but this flag, which has other causes too.
      if (!is_short && was_invalid && !declared.any([](const auto& range) { return range.is_written; })) {
        const Value plain = function(arguments...);
        is_short = std::fabs(plain - given) > std::fabs(plain) / 1000;
      }
    }
    if (is_short) declared.first()->refuse("a range that is too short: the function reads past its end");
    return made;
  }

  template <class Role, class Argument>
  void check(Role /*role*/, const Argument& /*argument*/, const Declarations& /*declared*/) {}

  // A range that the rule forgets would lose its derivative in silence.
  template <class T, std::size_t... Pointers, class Argument>
  void check(InMemory<T, Pointers...> /*role*/, const Argument& argument, const Declarations& declared) {
    const void* address = nullptr;
    if constexpr (std::is_floating_point_v<Argument>) {
      address = &argument;
    } else if constexpr (std::is_pointer_v<Argument>) {
      if (argument == nullptr) return;
      if constexpr (std::is_floating_point_v<std::remove_pointer_t<Argument>>) address = argument;
    }
    if (!is_active())
      return sweep_.check_plain(accessed(address, 0, address != nullptr, 1, 1, 0, 1, 0), Avoided::Arguments, 0, "");
    if (!declared.any([&](const auto& range) { return address == nullptr || range.contains(address_of(address)); }))
      declared.refuse_omission();
    if constexpr (std::is_pointer_v<Argument>)
      (check_field(field<const void*>(*argument, Pointers), declared), ...);
    else if constexpr (kIsFloatingRange<Argument>)
      check_field(argument.size() > 0 ? argument.data() : nullptr, declared);
    else if constexpr (kHoldsPointers<Argument>)
      for (const void* pointer : argument) check_field(pointer, declared);
    else
      (check_field(field<const void*>(argument, Pointers), declared), ...);
  }

  // Any part of the active array that it points into will do.
  void check_field(const void* pointer, const Declarations& declared) {
    const std::uintptr_t begin = address_of(pointer);
    const std::size_t bytes = pointer != nullptr ? sweep_.bytes_after(pointer) : 0;
    if (bytes > 0 &&
        !declared.any([&](const auto& range) { return range.contains(begin) || range.begin - begin < bytes; }))
      declared.refuse_omission();
  }

  const Value* value() const { return std::launder(static_cast<const Value*>(result_)); }

  Outputs blank_outputs(bool symbolic) const {
    if constexpr (std::is_class_v<Cotangent>)
      return Outputs(symbolic ? blank_like(*value()) : zero_like(*value()));
    else
      return Outputs();
  }

  Adjoints find_written() {
    for (DeclaredRange* range = ranges_; range != nullptr; range = range->next) range->find_written(sweep_);
    if constexpr (std::is_class_v<Cotangent>) return Adjoints::to_write(sweep_, value());
    return std::is_void_v<Cotangent> ? Adjoints() : Adjoints(sweep_, slots_);
  }

  // ---- Reverse mode ----

  template <class Closure>
  struct Pullback {
    Inputs operator()(Wanted wanted, Outputs cotangents) const {
      return apply_closure<Inputs>(closure, wanted, std::move(cotangents));
    }
    void measure(StorageMeter& meter) const { Kept::measure(*meter.holdings, closure); }

    Closure closure;
  };

  template <class Closure>
  struct Transposed {
    Inputs operator()(Wanted /*wanted*/, const Outputs& cotangents) const { return transposed(cotangents); }
    void measure(StorageMeter& meter) const {
      Kept::measure(*meter.holdings, transposed.closure);
      meter.measure(transposed.from.zeros());
      meter.measure(transposed.to.zeros());
    }

    TransposedClosure<Closure, Inputs, Outputs> transposed;
  };

  template <class Made, class Shapes>
  auto pullback_of(Made& made, [[maybe_unused]] Shapes shapes) {
    if constexpr (kHasPullback<Made>)
      return Pullback<decltype(Made::pullback)>{std::move(made.pullback)};
    else
      return Transposed<decltype(Made::differential)>{{std::move(made.differential),
                                                       {std::move(shapes), ranges_, false},
                                                       {blank_outputs(false), ranges_, true},
                                                       name_,
                                                       "with_pullback"}};
  }

  template <class Pull>
  void note(Pull pull) {
    auto* call = sweep_.make<RuleCall<Pull, Outputs, Inputs, kIsUsers>>(std::move(pull), blank_outputs(true));
    call->result = find_written();
    call->inputs = inputs_;
    call->ranges = ranges_;
    StorageMeter meter(sweep_.holdings());
    call->pull->measure(meter);
    meter.measure(call->blank);
    sweep_.note([call, is_last = sweep_.is_reversed_once()] { call->reverse(is_last); });
  }

  // ---- Forward mode ----

  /// Replaces a copy of an argument by its tangent. Gives false if that is zero.
  template <bool Dense, class T>
  static bool read_tangent(const Adjoints& found, T& object) {
    if (found.has_any()) return found.read<Dense>(std::addressof(object));
    set_to_zero(object, /*symbolic=*/!Dense);
    return false;
  }

  template <class Made, std::size_t... I>
  void push(Made& made, Inputs tangents, std::index_sequence<I...> /*inputs*/) {
    [[maybe_unused]] constexpr bool kIsDense = [] {
      if constexpr (kHasDifferential<Made>) return !kTakesWanted<decltype(Made::differential), Inputs>;
      return true;
    }();
    constexpr bool kShapesZeros = kIsUsers && !kIsDense;
    [[maybe_unused]] const auto values = [&] {
      if constexpr (kShapesZeros)
        return tangents;
      else
        return nullptr;
    }();
    const auto wanted = ((read_tangent<kIsDense>(inputs_[I], std::get<I>(tangents)) ? 1ULL << I : 0) | ... | 0ULL);
    bool is_needed = wanted != 0;
    for (const DeclaredRange* range = ranges_; range != nullptr; range = range->next) is_needed |= range->has_tangent;
    if constexpr (kShapesZeros) {
      [[maybe_unused]] ZeroShaper shaper;
      if (is_needed) (zip(shaper, std::get<I>(tangents), std::get<I>(values)), ...);
    }
    Outputs outputs = is_needed ? differentiate(made, Wanted(wanted), std::move(tangents)) : blank_outputs(true);
    [[maybe_unused]] const Adjoints result = find_written();
    if constexpr (!std::is_void_v<Cotangent>) result.write(std::addressof(std::get<0>(outputs)));
    for (DeclaredRange* range = ranges_; range != nullptr; range = range->next) range->push();
    if constexpr (std::is_class_v<Cotangent>) {
      TangentMeter meter(sweep_);
      zip(meter, *value());
    }
  }

  template <class Made>
  Outputs differentiate(Made& made, [[maybe_unused]] Wanted wanted, Inputs tangents) {
    if constexpr (kHasDifferential<Made>)
      return apply_closure<Outputs>(made.differential, wanted, std::move(tangents));
    else
      return TransposedClosure<decltype(Made::pullback), Outputs, Inputs>{std::move(made.pullback),
                                                                          {blank_outputs(false), ranges_, true},
                                                                          {tangents, ranges_, false},
                                                                          name_,
                                                                          "with_differential"}(tangents);
  }

  Sweep& sweep_;
  void* result_;
  char* slots_;
  unsigned long active_;
  const char* name_;
  std::array<Adjoints, std::tuple_size_v<Inputs>> inputs_;
  DeclaredRange* ranges_ = nullptr;
  std::size_t input_ = 0;
  unsigned operand_ = 0;
  /// A call that takes no derivative, such as a wait for a message, has its rule for the sake of its effect.
  bool is_needed_ = std::tuple_size_v<Inputs> == 0;
};

}  // namespace ebb::detail
