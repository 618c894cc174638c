// A request for a derivative, as a type that the tool finds among the specialisations of `late`.
#pragma once

#include <ebb/detail/late.h>
#include <ebb/detail/sweep.h>
#include <ebb/detail/whole.h>

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ebb::detail {

// The roles, and the two reverse modes, are explained in the tool's ir/module.h. Its frontend/requests.cpp decodes all
// of these.
enum class Role : std::uint8_t { Plain, Constant, Input, Result, Active };
enum class Mode : std::uint8_t { Joint, Split, Forward };

// The options of a request. A function is repeatable if it changes nothing but its active arguments, and detached if
// copies of its arguments hold all that it reads.
inline constexpr unsigned kHasRegions = 1;
inline constexpr unsigned kWide = 2;  ///< Takes kDirections at once, if it can.
inline constexpr unsigned kIfRepeatable = 4;
inline constexpr unsigned kUnlessRepeatable = 8;
inline constexpr unsigned kIfDetached = 16;
inline constexpr unsigned kIfDifferentiable = 32;  ///< Declined, and no error, if there is no derivative in this mode.
inline constexpr unsigned kHasty = 64;  ///< If it is wide, a zero times an infinite partial derivative may give NaN.

inline constexpr int kDirections = 4;

// What is known of a request that is made within a function that is being differentiated.
inline constexpr unsigned kIsNested = 1;
inline constexpr unsigned kLooksUp = 2;  ///< It needs the ranges of its arguments.
inline constexpr unsigned kWrites = 4;

/// Zero as compiled. The tool puts the truth in its place where it differentiates the caller.
template <class Key>
unsigned nesting_of(Key* /*key*/) {
  return 0;
}

/// One parameter of a request. `T` is a reference or a pointer. A derivative that is returned by value must not share
/// storage with its argument, which the tool checks.
template <Role R, class T, bool ByValue = false>
struct Pass {
  using Type = T;
};

template <class F>
struct Signature;

template <class R, class... P>
struct Signature<R (*)(P...)> {
  using Result = std::remove_cv_t<std::remove_reference_t<R>>;
  using Parameters = std::tuple<P...>;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EBB_METHOD_SIGNATURE(qualifiers, object)                                   \
  template <class R, class C, class... P>                                          \
  struct Signature<R (C::*)(P...) qualifiers> : Signature<R (*)(object, P...)> {}; \
  template <class R, class C, class... P>                                          \
  struct Signature<R (C::*)(P...) qualifiers noexcept> : Signature<R (*)(object, P...)> {};
// NOLINTEND(bugprone-macro-parentheses)
EBB_METHOD_SIGNATURE(, C&)
EBB_METHOD_SIGNATURE(const, const C&)
EBB_METHOD_SIGNATURE(&, C&)
EBB_METHOD_SIGNATURE(const&, const C&)
EBB_METHOD_SIGNATURE(&&, C&&)
#undef EBB_METHOD_SIGNATURE

template <class R, class... P>
struct Signature<R (*)(P...) noexcept> : Signature<R (*)(P...)> {};

template <auto F>
using ResultOf = typename Signature<decltype(F)>::Result;

template <auto F, std::size_t I>
using ParameterOf = std::tuple_element_t<I, typename Signature<decltype(F)>::Parameters>;

template <auto F>
inline constexpr std::size_t kArity = std::tuple_size_v<typename Signature<decltype(F)>::Parameters>;

template <auto F, class Object, class... Arguments>
EBB_HOST_DEVICE decltype(auto) call_method(Object&& object, Arguments&&... arguments) {
  if constexpr (std::is_pointer_v<std::remove_reference_t<Object>>)
    return (object->*F)(std::forward<Arguments>(arguments)...);
  else
    return (std::forward<Object>(object).*F)(std::forward<Arguments>(arguments)...);
}

template <auto F, class... Arguments>
EBB_HOST_DEVICE decltype(auto) call_any(Arguments&&... arguments) {
  if constexpr (std::is_member_function_pointer_v<decltype(F)>)
    return call_method<F>(std::forward<Arguments>(arguments)...);
  else
    return F(std::forward<Arguments>(arguments)...);
}

// Each file answers its own requests, by the rules that it sees. So all that leads from an operator to a request has
// internal linkage, or the linker would keep one file's derivative for all.
namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

/// The tool differentiates `call`, so arguments convert just as they do in a plain call.
template <Mode M, auto F, unsigned Options, class... Passes>
struct Request {
  using Result = ResultOf<F>;

  EBB_HOST_DEVICE static void call([[maybe_unused]] Result* result, typename Passes::Type... arguments) {
    if constexpr (std::is_void_v<Result>)
      call_any<F>(std::forward<typename Passes::Type>(arguments)...);
    else
      ::new (static_cast<void*>(result)) Result(call_any<F>(std::forward<typename Passes::Type>(arguments)...));
  }
};

}  // namespace

/// The key of a Split request's reverse sweep.
template <class Request>
struct Reverse {};

/// The key of the number of directions that a request takes at once, which is zero if it has been declined. Each of its
/// shadows has that many values, side by side, for each value of its object.
template <class Request>
struct Width {};

/// What generated code is given for the result, and then for each argument.
struct Slot {
  void* value;
  void* shadow;
};

template <class T>
EBB_HOST_DEVICE void* erase(T* pointer) {
  return const_cast<void*>(static_cast<const volatile void*>(pointer));
}

/// Where the result is constructed, and its shadow.
template <class T, class = void>
class ResultSlot {
 public:
  Slot slot() { return {value_, shadow_}; }
  T& value() { return *std::launder(reinterpret_cast<T*>(value_)); }

  template <class Seed>
  static void seed(Seed /*adjoint*/) {}

  T take() {
    T result(std::move(value()));
    value().~T();
    return result;
  }

 private:
  alignas(T) char value_[sizeof(T)];
  alignas(T) char shadow_[sizeof(T)] = {};
};

template <class T>
class ResultSlot<T, std::enable_if_t<std::is_arithmetic_v<T>>> {
 public:
  Slot slot() { return {&value_, &shadow_}; }
  T shadow() const { return shadow_; }
  T take() const { return value_; }

  template <class Seed>
  void seed(Seed adjoint) {
    if constexpr (std::is_floating_point_v<T>) shadow_ = static_cast<T>(adjoint);
  }

 private:
  T value_ = 0;
  T shadow_ = 0;
};

template <>
class ResultSlot<void> {
 public:
  static Slot slot() { return {}; }
  template <class Seed>
  static void seed(Seed /*adjoint*/) {}
  static void take() {}
};

/// What the reverse sweep of a Split request needs.
struct Records {
  void* function = nullptr;
  void* arguments = nullptr;  ///< Replayed after the function's.
  bool is_nested = false;     ///< They are then laid out differently.
};

/// Whether a result may take over storage of the arguments, where its shadows must then be found.
template <class T>
inline constexpr bool kOwnsStorage = std::is_class_v<T> && !std::is_trivially_copyable_v<T> && !kIsWhole<T>;

/// Lets the result's shadow be found by address, as when the function copies a global to it.
struct ResultRange {
  template <class Target>
  void add_ranges(Target& target, bool /*writes*/) const {
    target.add_argument({address_of(slot.value), address_of(slot.value) + size, static_cast<char*>(slot.shadow), 0,
                         Range::Owner::Region});
  }
  static void open(Sweep& /*sweep*/) {}
  static void close(Sweep& /*sweep*/) {}

  Slot slot;
  std::size_t size;
};

/// Runs the forward sweep, and in Joint mode the reverse one too.
/// Each argument has `Pass`, `slot()`, `add_ranges(ranges, writes)`, and for whole values `open` and `close`.
template <Mode M, auto F, unsigned Options = 0, class Regions, class... Arguments>
static Records run(Sweep& sweep, Slot result, Regions& regions, Arguments&... arguments) {
  using Key = Request<M, F, Options | (std::tuple_size_v<Regions> > 0 ? kHasRegions : 0), typename Arguments::Pass...>;
  constexpr bool kKeepsResult = M == Mode::Split ? std::is_class_v<ResultOf<F>> && !kIsWhole<ResultOf<F>>
                                                 : M == Mode::Forward && kOwnsStorage<ResultOf<F>>;
  const unsigned nesting = nesting_of(static_cast<Key*>(nullptr));
  auto for_each = [&](auto action) {
    (action(arguments), ...);
    if constexpr (M != Mode::Joint && std::is_class_v<ResultOf<F>> && !kIsWhole<ResultOf<F>>) {
      const ResultRange range{result, sizeof(ResultOf<F>)};
      action(range);
    }
    std::apply([&](const auto&... region) { (action(region), ...); }, regions);
  };
  const Slot slots[] = {result, arguments.slot()...};
  const Slot* first = slots;
  // The tool must see all that happens to the shadows, so nothing is left for the sweep to call.
  if ((nesting & kIsNested) != 0) {
    if (kKeepsResult || (nesting & kLooksUp) != 0)
      for_each([&](auto& argument) { argument.add_ranges(sweep, kKeepsResult || (nesting & kWrites) != 0); });
    if constexpr (kKeepsResult) sweep.open_for_writing();
    return {late<void*>(static_cast<Key*>(nullptr), sweep, first), nullptr, true};
  }

  using ForEach = decltype(for_each);
  sweep.set_arguments(
      [](void* erased, Ranges& ranges, bool writes) {
        (*static_cast<ForEach*>(erased))([&](auto& argument) { argument.add_ranges(ranges, writes); });
      },
      [](void* erased, Sweep& owner) {
        (*static_cast<ForEach*>(erased))([&](auto& argument) { argument.close(owner); });
      },
      &for_each);
  for_each([&](auto& argument) { argument.open(sweep); });
  Records records{nullptr, sweep.take_record()};
  if constexpr (M == Mode::Joint) sweep.begin_reversing();
  if constexpr (kKeepsResult) sweep.open_for_writing();
  records.function = late<void*>(static_cast<Key*>(nullptr), sweep, first);
  if constexpr (M == Mode::Joint) replay(records.arguments);
  sweep.set_arguments(nullptr, nullptr, nullptr);
  sweep.end_reversing();
  return records;
}

/// Runs the reverse sweep of a Split request.
template <class Key>
static void pull_back(Sweep& sweep, Records& records) {
  const bool is_nested = (nesting_of(static_cast<Key*>(nullptr)) & kIsNested) != 0;
  if (!is_nested) sweep.begin_reversing();
  late<void>(static_cast<Reverse<Key>*>(nullptr), sweep, records.function);
  if (is_nested) return;
  replay(records.arguments);
  sweep.end_reversing();
}

}  // namespace ebb::detail
