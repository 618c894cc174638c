// Applies a rule that is not from scalars to a scalar, in a derivative that is itself differentiated. The outer one
// goes through NestedRule, the rule and its closures as through any code, and so must see every value that moves.
// RuleBook only finds where the values go, and is hidden from it.
#pragma once

#include <ebb/detail/rules/general_rule.h>

namespace ebb::detail {

/// The shadows of one call. It lives on the tape, and so do the places that it hands out.
class RuleBook {
 public:
  static constexpr const char* kName = "a nested call";

  static RuleBook* open(Sweep& sweep) { return sweep.make<RuleBook>(sweep); }
  explicit RuleBook(Sweep& sweep) : sweep_(sweep) { declared_.emplace(sweep, kName, Watch::Reads, /*lends=*/false); }

  /// Checks the rule's ranges, once it has returned.
  void require_declared(const void* active) const {
    if (active != nullptr && !declared_->any([&](const auto& range) { return range.contains(address_of(active)); }))
      declared_->refuse_omission();
  }
  void finish() {
    declared_->check_writes();
    ranges_ = declared_->first();
    for (DeclaredRange* range = ranges_; range != nullptr; range = range->next) range->find_written(sweep_);
  }
  void close() noexcept { declared_.reset(); }

  // ---- Places. That of an object is its first run's, or null if all its values are constants. ----

  template <class T>
  const void* to_read(const T* object) const {
    return first_of(Adjoints::to_read(sweep_, object));
  }
  template <class T>
  const void* to_write(const T* object) const {
    return first_of(Adjoints::find<true>(sweep_, object, 1, false, /*in_cells=*/true));
  }

  /// Throws unless the run has this length.
  static const void* next_place(const void* place, std::size_t count) {
    require_same_shape(place != nullptr && at(place).count == count);
    return at(place).next;
  }
  static bool is_in_cells(const void* place) noexcept { return at(place).cells != nullptr; }
  /// Null for a constant.
  template <class T>
  static T* shadow(const void* place, std::size_t index) noexcept {
    return at(place).at != nullptr || is_in_cells(place) ? reinterpret_cast<T*>(at(place).adjoint<T>(index)) : nullptr;
  }

  // ---- Ranges ----

  DeclaredRange* ranges() const noexcept { return ranges_; }
  /// The next one of this type, after `last` or from the start.
  template <class T>
  const RangeOf<T>* next_range(const RangeOf<T>* last) const {
    for (const DeclaredRange* range = last != nullptr ? last->next : ranges_; range != nullptr; range = range->next) {
      if (range->end - range->begin > range->size() * sizeof(double))
        range->refuse("a range of long double, which has no second derivative");
      if (range->size() > 0 && range->end - range->begin == range->size() * sizeof(T))
        return static_cast<const RangeOf<T>*>(range);
    }
    return nullptr;
  }
  template <class T>
  static const void* before(const RangeOf<T>* range) noexcept {
    return first_of(range->before_);
  }
  template <class T>
  static const void* after(const RangeOf<T>* range) noexcept {
    return first_of(range->after_);
  }
  template <class T>
  static void check_guards(const RangeOf<T>* range) {
    range->check_guards();
  }

 private:
  static const void* first_of(const Adjoints& found) { return found.has_any() ? found.first_ : nullptr; }
  static const Adjoints::Place& at(const void* place) { return *static_cast<const Adjoints::Place*>(place); }

  Sweep& sweep_;
  std::optional<Declarations> declared_;
  DeclaredRange* ranges_ = nullptr;
};

/// What is done with a shadow, and with the value that goes with it.
enum class Move : std::uint8_t {
  Read,   ///< value = shadow
  Write,  ///< shadow = value
  Take,   ///< value = shadow;  shadow = 0
  Add,    ///< shadow += value
  Renew,  ///< Shows the outer derivative that a new cell is a constant, whatever was in its place.
};

template <Move M, class T>
void move_one(T* shadow, T& value) {
  if constexpr (M == Move::Read || M == Move::Take) value = *shadow;
  if constexpr (M == Move::Write) *shadow = value;
  if constexpr (M == Move::Add) *shadow += value;
  if constexpr (M == Move::Take || M == Move::Renew) *shadow = 0;
}

template <Move M>
struct Mover : Visitor {
  explicit Mover(const void* first) : place(first) {}

  template <class T>
  void floats(std::size_t count, T* run) {
    const void* here = place;
    place = RuleBook::next_place(here, count);
    if (M == Move::Renew && !RuleBook::is_in_cells(here)) return;
    for (std::size_t i = 0; i < count; ++i)
      if (T* shadow = RuleBook::shadow<T>(here, i); shadow != nullptr) move_one<M>(shadow, run[i]);
  }

  const void* place;
};

/// Where the shadows of an argument or a result are. Those of a constant are nowhere.
struct Shadows {
  template <Move M, class T>
  void move(T* objects, std::size_t count = 1) const {
    if (place == nullptr) return;
    Mover<M> mover(place);
    zip_array(mover, count, objects);
  }

  const void* place;
};

/// That of a scalar is in one of the call's slots.
template <class T>
struct ScalarShadow {
  template <Move M>
  void move(T* value) const {
    if (M != Move::Renew && place != nullptr) move_one<M>(place, *value);
  }

  T* place;
};

template <class T>
using ShadowsOf = std::conditional_t<std::is_floating_point_v<T>, ScalarShadow<T>, Shadows>;

template <auto Rule, unsigned long InputMask, class Cotangent, class Value, class Indices, class... Parameters>
class NestedCall;

template <auto Rule, unsigned long InputMask, class Cotangent, class Value, std::size_t... I, class... Parameters>
class NestedCall<Rule, InputMask, Cotangent, Value, std::index_sequence<I...>, Parameters...> {
  static constexpr bool kIsInMemory = !std::is_void_v<Value> && !std::is_scalar_v<Value>;
  static constexpr std::size_t kFirstOperand = kIsInMemory ? 1 : 0;

  template <std::size_t Place, class T>
  using RoleOf = std::conditional_t<(InputMask >> Place & 1U) != 0, Differentiable<T>, Passive<T>>;
  using Inputs = decltype(std::tuple_cat(std::declval<typename InputsOf<RoleOf<I, Parameters>>::Types>()...));
  using Outputs = OutputsOf<Cotangent>;
  using InputIndices = std::make_index_sequence<std::tuple_size_v<Inputs>>;
  using Made = decltype(Rule(std::declval<Parameters>()...));

  template <class... T>
  static std::tuple<ShadowsOf<T>...> shadows_of(std::tuple<T...>*);
  using InputShadows = decltype(shadows_of(static_cast<Inputs*>(nullptr)));

 public:
  using Returned = std::conditional_t<kIsInMemory, void, Value>;

  NestedCall(char* slots, unsigned long active, Sweep& sweep, const Parameters&... arguments)
      : book_(RuleBook::open(sweep)), inputs_(std::tuple_cat(find<I, Parameters>(slots, active, arguments)...)) {}

  Returned push(void* result, char* slots, unsigned long active, Parameters&... arguments) {
    Inputs tangents = std::tuple_cat(InputsOf<RoleOf<I, Parameters>>::copy(arguments)...);
    std::apply([](auto&... tangent) { (set_to_zero(tangent, /*symbolic=*/false), ...); }, tangents);
    move_inputs<Move::Read>(tangents, InputIndices());
    Made made = run(result, slots, active, arguments...);
    fill_ranges<Move::Read>();
    [[maybe_unused]] Outputs outputs = differentiate(made, result, std::move(tangents));
    if constexpr (!std::is_void_v<Cotangent>) result_.template move<Move::Write>(std::addressof(std::get<0>(outputs)));
    empty_ranges<Move::Write>();
    if constexpr (std::is_scalar_v<Value>) return static_cast<Value>(made.value);
  }

  Returned record(void* result, char* slots, unsigned long active, Parameters&... arguments) {
    Made made = run(result, slots, active, arguments...);
    for_each_range(
        [](auto* range) { Shadows{RuleBook::after(range)}.move<Move::Renew>(range->shadows(), range->size()); });
    Outputs blank = blank_outputs(result);
    if constexpr (!std::is_void_v<Cotangent>) result_.template move<Move::Renew>(std::addressof(std::get<0>(blank)));
    record_in<decltype(made.pullback)>(slots) =
        new Record<decltype(made.pullback)>{*this, std::move(made.pullback), std::move(blank)};
    if constexpr (std::is_scalar_v<Value>) return static_cast<Value>(made.value);
  }

  // The closure is called even on zeros, which may have derivatives of their own.
  static void pull(char* slots) {
    const std::unique_ptr<Record<decltype(Made::pullback)>> record(record_in<decltype(Made::pullback)>(slots));
    const NestedCall& call = record->call;
    call.template fill_ranges<Move::Take>();
    if constexpr (!std::is_void_v<Cotangent>)
      call.result_.template move<Move::Take>(std::addressof(std::get<0>(record->cotangents)));
    auto derivatives =
        apply_closure<Inputs>(record->pullback, call.wanted(InputIndices()), std::move(record->cotangents));
    call.template move_inputs<Move::Add>(derivatives, InputIndices());
    call.template empty_ranges<Move::Add>();
  }

 private:
  template <class Pullback>
  struct Record {
    NestedCall call;
    Pullback pullback;
    Outputs cotangents;
  };

  template <class Pullback>
  static Record<Pullback>*& record_in(char* slots) {
    return *reinterpret_cast<Record<Pullback>**>(slots + kSlotBytes * (1 + kFirstOperand + sizeof...(I)));
  }

  static bool is_active(unsigned long active, std::size_t parameter) {
    return (active >> (kFirstOperand + parameter) & 1U) != 0;
  }

  template <std::size_t Place, class Parameter, class T>
  auto find([[maybe_unused]] char* slots, [[maybe_unused]] unsigned long active,
            [[maybe_unused]] const T& argument) const {
    if constexpr ((InputMask >> Place & 1U) == 0) {
      return std::tuple<>();
    } else if constexpr (std::is_floating_point_v<Parameter>) {
      auto* slot = reinterpret_cast<T*>(slots + kSlotBytes * (1 + kFirstOperand + Place));
      return std::tuple<ScalarShadow<T>>({is_active(active, Place) ? slot : nullptr});
    } else {
      return std::tuple<Shadows>({is_active(active, Place) ? book_->to_read(std::addressof(argument)) : nullptr});
    }
  }

  Made run([[maybe_unused]] void* result, [[maybe_unused]] char* slots, unsigned long active,
           Parameters&... arguments) {
    struct Closer {
      ~Closer() { book->close(); }
      RuleBook* book;
    } const closer{book_};
    Made made = Rule(std::forward<Parameters>(arguments)...);
    [[maybe_unused]] const auto check = [&]([[maybe_unused]] std::size_t parameter,
                                            [[maybe_unused]] const auto& argument) {
      using T = std::decay_t<decltype(argument)>;
      if constexpr (std::is_pointer_v<T> && std::is_floating_point_v<std::remove_pointer_t<T>>)
        if (is_active(active, parameter)) book_->require_declared(argument);
    };
    (check(I, arguments), ...);
    book_->finish();
    if constexpr (kIsInMemory) ::new (result) Value(std::move(made.value));
    if constexpr (std::is_floating_point_v<Cotangent>)
      result_.place = reinterpret_cast<Cotangent*>(slots);
    else if constexpr (!std::is_void_v<Cotangent>)
      result_.place = book_->to_write(static_cast<const Value*>(result));
    return made;
  }

  Outputs differentiate(Made& made, [[maybe_unused]] void* result, Inputs tangents) const {
    if constexpr (kHasDifferential<Made>)
      return apply_closure<Outputs>(made.differential, wanted(InputIndices()), std::move(tangents));
    else
      return TransposedClosure<decltype(Made::pullback), Outputs, Inputs>{
          std::move(made.pullback),
          {blank_outputs(result), book_->ranges(), true},
          {tangents, book_->ranges(), false},
          RuleBook::kName,
          "with_differential"}(tangents);
  }

  static Outputs blank_outputs([[maybe_unused]] void* result) {
    if constexpr (std::is_class_v<Cotangent>)
      return Outputs(zero_like(*static_cast<const Value*>(result)));
    else
      return Outputs();
  }

  template <std::size_t... J>
  Wanted wanted(std::index_sequence<J...> /*inputs*/) const {
    return Wanted(((std::get<J>(inputs_).place != nullptr ? 1ULL << J : 0) | ... | 0ULL));
  }

  template <Move M, std::size_t... J>
  void move_inputs([[maybe_unused]] Inputs& objects, std::index_sequence<J...> /*inputs*/) const {
    (std::get<J>(inputs_).template move<M>(std::addressof(std::get<J>(objects))), ...);
  }

  template <class Visit>
  void for_each_range([[maybe_unused]] Visit visit) const {
    const auto visit_all = [&](auto* range) {
      while ((range = book_->next_range(range)) != nullptr) visit(range);
    };
    visit_all(static_cast<const RangeOf<double>*>(nullptr));
    visit_all(static_cast<const RangeOf<float>*>(nullptr));
  }

  /// Before a closure runs: with the tangents of what is read, or the adjoints of what is written.
  template <Move M>
  void fill_ranges() const {
    for_each_range([](auto* range) {
      std::fill_n(range->shadows(), range->size(), 0);
      Shadows{M == Move::Read ? RuleBook::before(range) : RuleBook::after(range)}.move<M>(range->shadows(),
                                                                                          range->size());
    });
  }

  template <Move M>
  void empty_ranges() const {
    for_each_range([](auto* range) {
      RuleBook::check_guards(range);
      Shadows{M == Move::Add ? RuleBook::before(range) : RuleBook::after(range)}.move<M>(range->shadows(),
                                                                                         range->size());
    });
  }

  RuleBook* book_;
  InputShadows inputs_;
  ShadowsOf<Cotangent> result_ = {};
};

/// The tool instantiates this, and calls its members in place of RuleApplication, with the same arguments. Bit i of
/// `InputMask` is set where the closures take and give the derivative of parameter i.
template <auto Rule, unsigned long InputMask, class Cotangent, class Value, class... Parameters>
struct NestedRule {
  using Call = NestedCall<Rule, InputMask, Cotangent, Value, std::index_sequence_for<Parameters...>, Parameters...>;

  static typename Call::Returned push(void* result, Parameters... arguments, char* slots, unsigned long active,
                                      Sweep& sweep) {
    return Call(slots, active, sweep, arguments...).push(result, slots, active, arguments...);
  }

  static typename Call::Returned record(void* result, Parameters... arguments, char* slots, unsigned long active,
                                        Sweep& sweep) {
    return Call(slots, active, sweep, arguments...).record(result, slots, active, arguments...);
  }

  static void pull(char* slots, Sweep& /*sweep*/) { Call::pull(slots); }
};

}  // namespace ebb::detail
