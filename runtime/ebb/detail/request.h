// A request for a derivative, as a type that the tool finds among the specialisations of `late`.
#pragma once

#include <ebb/detail/abi.h>
#include <ebb/detail/arguments/whole.h>
#include <ebb/detail/late.h>
#include <ebb/detail/sweep/sweep.h>

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ebb::detail {

/// Zero as compiled. The tool puts the truth in its place where it differentiates the caller.
template <class Key>
unsigned nesting_of(Key* /*key*/) {
  return 0;
}

/// One parameter of a request. `T` is a reference or a pointer. With `ByValue` the operator makes the shadow itself, so
/// the argument must own all its values, which the tool checks. With `IsRestored` it undoes what the function writes
/// there before it runs that again.
template <Role R, class T, bool ByValue = false, bool IsRestored = false>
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

/// The key of what a request's function may do to each argument, which use_of() reads.
template <class Request>
struct Changes {};

/// The keys of the sweep that traces dependence, in place of a request's last one, and of the bits in its counts of
/// paths. Those are zero if there is no such sweep.
template <class Request>
struct Traced {};
template <class Request>
struct TracedBits {};

constexpr Use use_of(unsigned long changes, std::size_t parameter, Mode mode) {
  const unsigned long bits = changes >> place_of_changes(parameter);
  const bool is_written = (bits & kIsWritten) != 0;
  return {is_written, (bits & kIsResized) != 0,
          is_written || mode != Mode::Forward ? Use::Shadow::Changed : Use::Shadow::Read};
}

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
  void* arguments = nullptr;  ///< Pulled back after the function's.
  bool is_nested = false;     ///< They are then laid out differently.
};

/// Whether a result may take over storage of the arguments, where its shadows must then be found.
template <class T>
inline constexpr bool kOwnsStorage = std::is_class_v<T> && !std::is_trivially_copyable_v<T> && !kIsWhole<T>;

/// What run() asks of an argument, besides its `Pass` and its `slot()`, as it is for one that needs none of it.
struct Inert {
  static constexpr bool kIsWritable = false;    ///< As far as its type tells.
  static constexpr bool kIsFlat = true;         ///< It has no shadows in memory that it owns.
  static constexpr bool kSharesShadow = false;  ///< With the caller.
  static constexpr bool kCanBeCopied = false;   ///< Then hold_copy() makes it a copy from here on.
  static constexpr bool kIsCopy = false;        ///< Of what its `original` points to, if that is not null.

  /// Comes before anything takes the address of a shadow.
  static void prepare(Use /*use*/) {}
  template <class Target>
  static void add_ranges(Target& /*target*/, Use /*use*/) {}
  // Before and after the forward sweep.
  static void open(Sweep& /*sweep*/, bool /*has_regions*/) {}
  static void close(Sweep& /*sweep*/) {}
  /// Comes last, and throws if the run has not been that of a plain call.
  static void confirm() {}
};

/// Lets the result's shadow be found by address, as when the function copies a global to it.
struct ResultRange : Inert {
  template <class Target>
  void add_ranges(Target& target, Use /*use*/) const {
    target.add_argument({address_of(slot.value), address_of(slot.value) + size, static_cast<char*>(slot.shadow), 0,
                         Range::Owner::Region});
  }

  Slot slot;
  std::size_t size;
};

[[noreturn]] inline void refuse_written_reference() {
  throw InvalidArgument("ebb: the function changes an argument that it also takes by const reference; pass a copy");
}

/// Takes the ranges of an argument, to find whether it holds the address.
struct AddressSearch {
  void add_argument(const Range& range) { is_found = is_found || range.contains(address); }

  std::uintptr_t address;
  bool is_found;
};

/// Prepares the arguments, so that each has a derivative of its own even if one object is passed twice. That takes a
/// copy, which would not see what the function writes under another name. So an object that may be written stays as it
/// is, and the checks on overlaps decide; a scalar, which is always a copy, is refused. `for_each` visits regions too.
template <class ForEach, class... Arguments>
EBB_INLINE void separate([[maybe_unused]] unsigned long changes, const ForEach& for_each, Arguments&... arguments) {
  [[maybe_unused]] const auto copy_if_shared = [&](auto& argument) __attribute__((always_inline)) {
    if constexpr (std::remove_reference_t<decltype(argument)>::kCanBeCopied) {
      std::size_t parameter = 0;
      int names = 0;
      bool is_written = false;
      const auto compare = [&](const void* other, bool is_writable) {
        // Compared as pointers, g++ would take one argument for the other, and warn of reading past its end.
        const bool is_same = address_of(other) - address_of(argument.slot().value) == 0;
        names += is_same ? 1 : 0;
        is_written |= use_of(changes, ++parameter, Mode::Joint).is_written && is_same && is_writable;
      };
      (compare(arguments.slot().value, Arguments::kIsWritable), ...);
      if (names > 1 && !is_written) argument.hold_copy();
    }
  };
  [[maybe_unused]] const auto check_copy = [&](auto& argument) {
    if constexpr (std::remove_reference_t<decltype(argument)>::kIsCopy)
      for_each([&](auto& other, [[maybe_unused]] Use use) {
        if constexpr (std::remove_reference_t<decltype(other)>::kIsWritable) {
          const void* original = argument.original;
          if (original == nullptr || !use.is_written) return;
          AddressSearch search{address_of(original), other.slot().value == original};
          other.add_ranges(search, use);
          if (search.is_found) refuse_written_reference();
        }
      });
  };
  (copy_if_shared(arguments), ...);
  for_each([](auto& argument, Use use) { argument.prepare(use); });
  (check_copy(arguments), ...);
}

/// Each is compared with each other.
inline constexpr std::size_t kMostFewRanges = 12;

/// Runs the forward sweep, and in Joint mode the reverse one too. With `Traces`, it is the one that traces dependence.
template <Mode M, auto F, unsigned Options = 0, bool Traces = false, class Regions, class... Arguments>
EBB_INLINE static Records run(Sweep& sweep, Slot result, Regions& regions, Arguments&... arguments) {
  constexpr bool kWithRegions = std::tuple_size_v<Regions> > 0;
  using Key = Request<M, F, Options | (kWithRegions ? kHasRegions : 0), typename Arguments::Pass...>;
  constexpr bool kFindsResult = M != Mode::Joint && std::is_class_v<ResultOf<F>> && !kIsWhole<ResultOf<F>>;
  constexpr bool kKeepsResult = kFindsResult && (M == Mode::Split || kOwnsStorage<ResultOf<F>>);
  const unsigned nesting = nesting_of(static_cast<Key*>(nullptr));
  const auto changes = late<unsigned long>(static_cast<Changes<Key>*>(nullptr));
  auto for_each = [&](auto action) __attribute__((always_inline)) {
    [[maybe_unused]] std::size_t parameter = 0;
    (action(arguments, use_of(changes, ++parameter, M)), ...);
    if constexpr (kFindsResult) {
      ResultRange range{{}, result, sizeof(ResultOf<F>)};
      action(range, Use());
    }
    std::apply([&](auto&... region) { (action(region, use_of(changes, 0, M)), ...); }, regions);
  };
  separate(changes, for_each, arguments...);
  const Slot slots[] = {result, arguments.slot()...};
  const Slot* first = slots;
  // The tool must see all that happens to the shadows, so nothing is left for the sweep to call.
  if ((nesting & kIsNested) != 0) {
    if (kKeepsResult || (nesting & kLooksUp) != 0)
      for_each([&](auto& argument, Use use) { argument.add_ranges(sweep, use); });
    if constexpr (kKeepsResult) sweep.open_for_writing();
    return {late<void*>(static_cast<Key*>(nullptr), sweep, first), nullptr, true};
  }

  using ForEach = decltype(for_each);
  sweep.set_arguments(
      [](void* erased, Ranges& ranges) {
        (*static_cast<ForEach*>(erased))([&](auto& argument, Use use) { argument.add_ranges(ranges, use); });
      },
      [](void* erased, Sweep& owner) {
        (*static_cast<ForEach*>(erased))([&](auto& argument, Use /*use*/) { argument.close(owner); });
      },
      &for_each);
  constexpr std::size_t kRanges = sizeof...(Arguments) + 1;
  FewRanges<std::min(kRanges, kMostFewRanges)> few;
  if constexpr ((Arguments::kIsFlat && ...) && !kWithRegions && !kKeepsResult) {
    for_each([&](auto& argument, Use use) { argument.add_ranges(few, use); });
    if (few.count > std::size(few.ranges)) {
      sweep.open();
    } else {
      few.check();
      sweep.trust(few.ranges, few.count);
    }
  } else if constexpr (kWithRegions || (Arguments::kSharesShadow || ...)) {
    sweep.open();
  }
  for_each([&](auto& argument, Use /*use*/) { argument.open(sweep, kWithRegions); });
  Records records{nullptr, sweep.take_record()};
  if constexpr (M == Mode::Joint) sweep.begin_reversing();
  if constexpr (kKeepsResult) sweep.open_for_writing();
  if constexpr (Traces)
    late<void>(static_cast<Traced<Key>*>(nullptr), sweep, first);
  else
    records.function = late<void*>(static_cast<Key*>(nullptr), sweep, first);
  if constexpr (M == Mode::Joint) transpose_record(records.arguments);
  sweep.set_arguments(nullptr, nullptr, nullptr);
  sweep.trust(nullptr, 0);
  sweep.end_reversing();
  (arguments.confirm(), ...);
  return records;
}

/// Runs the reverse sweep of a Split request.
template <class Key, bool Traces = false>
static void pull_back(Sweep& sweep, Records& records) {
  const bool is_nested = (nesting_of(static_cast<Key*>(nullptr)) & kIsNested) != 0;
  if (!is_nested) sweep.begin_reversing();
  late<void>(static_cast<std::conditional_t<Traces, Traced<Key>, Reverse<Key>>*>(nullptr), sweep, records.function);
  if (is_nested) return;
  transpose_record(records.arguments);
  sweep.end_reversing();
}

}  // namespace ebb::detail
