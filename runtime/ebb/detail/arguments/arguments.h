// The ways in which an argument is handed to generated code.
#pragma once

#include <ebb/detail/arguments/structure.h>
#include <ebb/detail/arguments/whole_nodes.h>
#include <ebb/detail/request.h>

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

/// The size of the floating type that a block is an array of, or zero.
template <class T>
inline constexpr std::size_t kElementSize =
    std::is_floating_point_v<typename ArrayElement<T>::Type> ? sizeof(typename ArrayElement<T>::Type) : 0;

/// The base of visitors that look at no value.
struct ShapeVisitor : Visitor {
  template <class... T>
  void floats(std::size_t /*count*/, T*... /*runs*/) {}
  template <class... W>
  void whole(W&... /*values*/) {}
};

/// A function may grow a vector within its capacity, and those elements need shadows too.
struct Reserver : ShapeVisitor {
  template <class Vector>
  void growable(Vector& values, Vector& shadows) {
    const std::size_t spare = values.capacity() - values.size();
    if (spare == 0) return;
    shadows.reserve(values.capacity());
    std::memset(static_cast<void*>(shadows.data() + shadows.size()), 0, spare * sizeof(typename Vector::value_type));
  }
};

/// Collects the ranges of an object and of all that it owns. A Reserver has been there, if a vector may grow.
template <class Target>
class RangeCollector : public ShapeVisitor {
 public:
  RangeCollector(Target& target, Use use, Range::Owner owner) : target_(target), use_(use), owner_(owner) {}

  template <class T>
  void storage(std::size_t count, T* values, T* shadows) {
    target_.add_argument({address_of(erase(values)), address_of(erase(values + count + std::exchange(spare_, 0))),
                          reinterpret_cast<char*>(shadows), kElementSize<T>, owner_, use_});
  }

  template <class Vector>
  void growable(Vector& values, Vector& /*shadows*/) {
    spare_ = use_.is_resized ? values.capacity() - values.size() : 0;
  }

 private:
  Target& target_;
  Use use_;
  Range::Owner owner_;
  std::size_t spare_ = 0;
};

/// Opens each whole value in an argument. Throws where the shadow has a place for derivatives that Ebb cannot fill,
/// unless the caller has given regions for that.
struct ArgumentOpener : ShapeVisitor {
  static constexpr bool kFollowsPointers = true;

  ArgumentOpener(Sweep& owner, bool may_borrow) : sweep(&owner), is_lenient(may_borrow) {}

  template <class W>
  void whole(W& value, W& shadow) {
    open_argument(*sweep, value, shadow, frozen);
  }

  // Where the shadow has the same pointer, or none, what it leads to is constant. It may also be into the argument.
  void borrowed(const void* value, const void* shadow) {
    if (value == nullptr || shadow == nullptr || value == shadow || frozen || is_lenient) return;
    for (const std::uintptr_t address : {address_of(value), address_of(value) - 1})
      if (sweep->find(reinterpret_cast<void*>(address)) != nullptr) return;  // NOLINT(*-int-to-ptr)
    unknown();
  }

  void unknown() const {
    if (frozen || is_lenient) return;
    throw InvalidArgument(
        "ebb: an active argument has values whose extent is not known, behind a pointer or in a class that this file "
        "does not define; keep them in a container or a unique_ptr, declare them with ebb::region, or mark the field "
        "[[no_derivative]]");
  }

  Sweep* sweep;
  bool is_lenient;
};

struct ArgumentCloser : ShapeVisitor {
  explicit ArgumentCloser(Sweep& owner) : sweep(&owner) {}

  template <class W>
  void whole(W& value, W& shadow) {
    if (!frozen) close_argument(*sweep, value, shadow);
  }

  Sweep* sweep;
};

/// An argument whose initial contents are constants. `Argument` is as a forwarding reference deduces it.
template <class Parameter, class Argument>
class PlainArgument : public Inert {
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
  static constexpr bool kIsWritable =
      detail::kIsWritable<Parameter> ||
      (std::is_pointer_v<Parameter> && !std::is_const_v<std::remove_pointer_t<Parameter>>);

  explicit PlainArgument(Argument&& argument) : held_(std::forward<Argument>(argument)) {}

  Slot slot() {
    if constexpr (kIsPointer)
      return {erase(held_), nullptr};
    else
      return {erase(std::addressof(held_)), nullptr};
  }

 private:
  Held held_;
};

/// What a reference or a pointer is to.
template <class T>
using Referent = std::remove_pointer_t<std::conditional_t<std::is_pointer_v<T>, T, std::remove_reference_t<T>*>>;

/// An object, or a pointer to some, with its shadow. The parameters are those of its Pass.
template <class T, bool ByValue = false, bool IsRestored = false>
struct ActiveArgument {
  using Pass = detail::Pass<Role::Active, T, ByValue, IsRestored>;
  using Element = Referent<T>;
  static constexpr bool kIsWritable = !std::is_const_v<Element>;
  static constexpr bool kIsFlat = std::is_trivially_copyable_v<Element> && !std::is_polymorphic_v<Element>;
  static constexpr bool kSharesShadow = !ByValue;
  static constexpr bool kCanBeCopied = false;
  static constexpr bool kIsCopy = false;

  Slot slot() const { return {erase(values), erase(shadows), count * sizeof(Element)}; }

  void prepare([[maybe_unused]] Use use) const {
    if constexpr (!kIsFlat) {
      Reserver reserver;
      if (use.is_resized) zip_array(reserver, count, values, shadows);
    }
  }

  template <class Target>
  void add_ranges(Target& target, Use use, Range::Owner owner = Range::Owner::Argument) const {
    if constexpr (ByValue) use.shadow = Use::Shadow::Private;
    RangeCollector<Target> collector(target, use, owner);
    // A lone vector has no floating value of its own, so its shadow need not be found.
    if constexpr (kIsVector<std::remove_const_t<Element>> && std::is_reference_v<T>)
      zip(collector, *values, *shadows);
    else if constexpr (kMayHoldFloats<Element>)
      zip_block(collector, count, values, shadows);
    else
      collector.storage(count, writable(values), shadows);
  }

  void open(Sweep& sweep, bool has_regions) const {
    ArgumentOpener visit(sweep, has_regions || ByValue);
    zip_array(visit, count, values, shadows);
  }

  static void confirm() {}

  void close([[maybe_unused]] Sweep& sweep) const {
    if constexpr (!std::is_const_v<Element>) {
      ArgumentCloser visit(sweep);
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
  static void prepare(Use /*use*/) {}

  template <class Target>
  void add_ranges(Target& target, Use use) const {
    use.is_resized = false;
    ActiveArgument<T>::add_ranges(target, use);
  }
};

/// Whether a copy has lost the dynamic type of its original. A polymorphic object starts with the address of its table.
template <class T>
bool is_sliced([[maybe_unused]] const T& copy, [[maybe_unused]] const T& original) {
  if constexpr (std::is_polymorphic_v<T>) return vtable_of(copy) != vtable_of(original);
  return false;
}

/// Points to a copy of the object from here on, unless that would be sliced.
template <class T>
void refer_to_copy(const T*& object, std::unique_ptr<T>& copy) {
  auto made = std::make_unique<T>(*object);
  if (!is_sliced(*made, *object)) object = (copy = std::move(made)).get();
}

}  // namespace ebb::detail
