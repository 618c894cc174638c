// The ways in which an argument is handed to generated code.
#pragma once

#include <ebb/detail/request.h>
#include <ebb/detail/structure.h>
#include <ebb/detail/whole_nodes.h>

namespace ebb::detail {

template <class T>
using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

/// Whether a function could change its caller's object through a parameter of this type.
template <class Parameter>
inline constexpr bool kIsWritable =
    std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>>;

template <class T, class = void>
inline constexpr bool kIsFloatingRange = false;
template <class T>
inline constexpr bool kIsFloatingRange<
    T, std::void_t<decltype(std::declval<const T&>().size()), decltype(*std::declval<const T&>().data())>> =
    std::is_floating_point_v<std::decay_t<decltype(*std::declval<const T&>().data())>>;

template <class T>
struct ArrayElement {
  using Type = T;
};
template <class T, std::size_t N>
struct ArrayElement<T[N]> : ArrayElement<T> {};
template <class T, std::size_t N>
struct ArrayElement<std::array<T, N>> : ArrayElement<T> {};

/// Collects the ranges of an object and of all that it owns.
template <class Ranges>
class RangeCollector : public Visitor {
 public:
  RangeCollector(Ranges& ranges, bool writes, Range::Owner owner = Range::Owner::Argument)
      : ranges_(ranges), writes_(writes), owner_(owner) {}

  template <class T>
  void floats(std::size_t /*count*/, T* /*values*/, T* /*shadows*/) {}

  template <class W>
  void whole(W& /*value*/, W& /*shadow*/) {}

  template <class T>
  void storage(std::size_t count, T* values, T* shadows) {
    using Element = typename ArrayElement<T>::Type;
    ranges_.add_argument({address_of(values), address_of(values + count + std::exchange(spare_, 0)),
                          reinterpret_cast<char*>(shadows), std::is_floating_point_v<Element> ? sizeof(Element) : 0,
                          owner_});
  }

  // A function that writes may grow a vector within its capacity, and those elements need shadows too.
  template <class Vector>
  void growable(Vector& values, Vector& shadows) {
    spare_ = writes_ ? values.capacity() - values.size() : 0;
    if (spare_ == 0) return;
    shadows.reserve(values.capacity());
    std::memset(static_cast<void*>(shadows.data() + shadows.size()), 0, spare_ * sizeof(typename Vector::value_type));
  }

 private:
  Ranges& ranges_;
  bool writes_;
  Range::Owner owner_;
  std::size_t spare_ = 0;
};

/// Opens or closes each whole value in an argument.
template <bool Opens>
struct WholeVisitor : Visitor {
  explicit WholeVisitor(Sweep& owner) : sweep(&owner) {}

  template <class T>
  void floats(std::size_t /*count*/, T* /*values*/, T* /*shadows*/) {}

  template <class W>
  void whole(W& value, W& shadow) {
    if constexpr (Opens)
      open_argument(*sweep, value, shadow, frozen);
    else if (!frozen)
      close_argument(*sweep, value, shadow);
  }

  Sweep* sweep;
};

/// An argument whose initial contents are constants. `Argument` is as a forwarding reference deduces it.
template <class Parameter, class Argument>
class PlainArgument {
  using Value = std::decay_t<Argument>;
  // A scalar is copied, which tells the tool that nothing else can change it.
  static constexpr bool kIsCopied = std::is_scalar_v<Value> && !std::is_reference_v<Parameter>;
  static constexpr bool kIsPointer =
      kIsCopied && std::is_pointer_v<Value> && std::is_object_v<std::remove_pointer_t<Value>>;
  using Held = std::conditional_t<kIsCopied, Value, Argument&&>;

 public:
  using Pass = std::conditional_t<
      kIsPointer, detail::Pass<Role::Plain, Value>,
      std::conditional_t<kIsCopied, detail::Pass<Role::Constant, Value&&>, detail::Pass<Role::Plain, Argument&&>>>;

  explicit PlainArgument(Argument&& argument) : held_(std::forward<Argument>(argument)) {}

  Slot slot() {
    if constexpr (kIsPointer)
      return {erase(held_), nullptr};
    else
      return {erase(std::addressof(held_)), nullptr};
  }

  template <class Ranges>
  static void add_ranges(Ranges& /*ranges*/, bool /*writes*/) {}
  static void open(Sweep& /*sweep*/) {}
  static void close(Sweep& /*sweep*/) {}

 private:
  Held held_;
};

/// An object, or a pointer to some, with its shadow. `T` is a reference or a pointer.
template <class T, bool ByValue = false>
struct ActiveArgument {
  using Pass = detail::Pass<Role::Active, T, ByValue>;
  using Element = std::remove_pointer_t<std::conditional_t<std::is_pointer_v<T>, T, std::remove_reference_t<T>*>>;

  Slot slot() const { return {erase(values), shadows}; }

  template <class Ranges>
  void add_ranges(Ranges& ranges, bool writes, Range::Owner owner = Range::Owner::Argument) const {
    RangeCollector<Ranges> collector(ranges, writes, owner);
    zip_block(collector, count, values, shadows);
  }

  void open(Sweep& sweep) const {
    WholeVisitor<true> visit(sweep);
    zip_array(visit, count, values, shadows);
  }

  void close([[maybe_unused]] Sweep& sweep) const {
    if constexpr (!std::is_const_v<Element>) {
      WholeVisitor<false> visit(sweep);
      zip_array(visit, count, values, shadows);
    }
  }

  Element* values;
  std::remove_const_t<Element>* shadows;
  std::size_t count;
};

/// An argument whose shadow is only to be read: a direction, for forward mode.
template <class T>
struct DirectedArgument : ActiveArgument<T> {
  template <class Ranges>
  void add_ranges(Ranges& ranges, bool /*writes*/) const {
    ActiveArgument<T>::add_ranges(ranges, false);
  }
};

}  // namespace ebb::detail
