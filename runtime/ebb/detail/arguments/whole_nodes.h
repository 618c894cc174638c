// The adjoints of whole values, such as tensors, and what generated code calls in place of their classes' members.
//
// A value that is made in a sweep has a node, which its copies share. One whose elements have been handed out for
// writing keeps its adjoint beside them, and each use of it as a whole takes a snapshot, which is a node of its own.
// In forward mode, what is called an adjoint here is the tangent.
#pragma once

#include <ebb/detail/arguments/whole.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/sweep/sweep.h>

namespace ebb::detail {

struct Stamp {
  template <class T>
  static bool is_on(const Whole<T>& object, const Sweep& sweep) {
    return object.sweep_ != 0 && object.sweep_ == sweep.serial();
  }
  template <class T>
  static void* node(const Whole<T>& object) {
    return const_cast<T*>(object.node_);
  }
  template <class T>
  static void put(Whole<T>& object, Sweep& sweep, void* node) {
    object.sweep_ = sweep.start_stamping();
    object.node_ = static_cast<const T*>(node);
  }
};

template <class W>
struct Node {
  using Traits = WholeTraits<W>;
  using Element = typename W::value_type;

  explicit Node(const W& value) : shape(value.shape()), size(value.size()) {}

  void add(W term) {
    Traits::check(term, shape);
    Traits::add(adjoint, std::move(term));
  }
  W take() { return std::exchange(adjoint, W()); }

  std::decay_t<decltype(std::declval<const W&>().shape())> shape;
  std::size_t size;
  W adjoint;
  W* argument_shadow = nullptr;
  bool is_constant = false;
  bool is_open = false;       ///< `elements` are the value's own, and may be written.
  W elements;                 ///< Those that have been handed out. Holding them keeps their address from being reused.
  Element* shadow = nullptr;  ///< Their adjoints.
};

/// How an object that is the caller's, and so may not be stamped, is tied to its node.
template <class W>
struct Binding {
  Node<W>* node;
  W elements;
};

/// Counts a value that stays on the tape against the budget.
template <class W>
void hold(Sweep& sweep, const W& value) {
  sweep.holdings().share(WholeTraits<W>::storage(value));
}

template <class W>
Node<W>* find_node(Sweep& sweep, const W& object) {
  if (Stamp::is_on(object, sweep)) return static_cast<Node<W>*>(Stamp::node(object));
  const auto* binding = static_cast<const Binding<W>*>(sweep.binding_at(std::addressof(object)));
  return binding != nullptr && binding->elements.data() == object.data() ? binding->node : nullptr;
}

template <class W>
void bind_node(Sweep& sweep, const W& object, Node<W>* node) {
  if (Stamp::is_on(object, sweep)) return Stamp::put(const_cast<W&>(object), sweep, node);
  auto* binding = sweep.make<Binding<W>>(Binding<W>{node, WholeTraits<W>::alias(object)});
  sweep.bind(std::addressof(object), binding);
  hold(sweep, binding->elements);
}

/// A node that takes its tangent from the shadows of the value's elements, or adds its adjoint to them.
template <class W>
Node<W>* node_beside(Sweep& sweep, const W& object, typename W::value_type* shadows) {
  auto* node = sweep.make<Node<W>>(object);
  if (sweep.is_forward()) {
    node->add(WholeTraits<W>::from_elements(node->shape, shadows));
    hold(sweep, node->adjoint);
    return node;
  }
  sweep.note([node, shadows] {
    const W adjoint = node->take();
    for (std::size_t i = 0; i < adjoint.size(); ++i) shadows[i] += adjoint.data()[i];
  });
  return node;
}

/// The node that a use of the whole value adds to. Null for a constant.
template <class W>
Node<W>* node_to_read(Sweep& sweep, const W& object) {
  Node<W>* node = object.data() == nullptr ? nullptr : find_node(sweep, object);
  if (node == nullptr || node->is_constant) return nullptr;
  return node->is_open ? node_beside(sweep, object, node->shadow) : node;
}

/// Gives a value that has just been made a node.
template <class W>
Node<W>* node_to_write(Sweep& sweep, W& object) {
  auto* node = sweep.make<Node<W>>(object);
  Stamp::put(object, sweep, node);
  return node;
}

/// Lets the elements be found by address. They take their tangents from `source`, if there is one, or hand it their
/// adjoints.
template <class W>
void open_elements(Sweep& sweep, Node<W>& node, W elements, Node<W>* source) {
  using Element = typename W::value_type;
  node.elements = std::move(elements);
  hold(sweep, node.elements);
  node.shadow = sweep.allocate_zeros<Element>(node.size);
  sweep.adopt(const_cast<Element*>(std::as_const(node.elements).data()), static_cast<long>(node.size * sizeof(Element)),
              node.shadow, sizeof(Element));
  if (sweep.is_forward()) {
    if (source != nullptr && !source->adjoint.is_null())
      std::copy_n(std::as_const(source->adjoint).data(), node.size, node.shadow);
    return;
  }
  sweep.note([opened = &node, source] {
    if (source != nullptr) source->add(WholeTraits<W>::from_elements(opened->shape, opened->shadow));
    std::fill_n(opened->shadow, opened->size, Element{0});
  });
}

// ---- In place of members. Bit i of `active` is set where operand i may have a derivative. ----

/// `W` is const for a const method.
template <class W>
auto* elements_of(Sweep& sweep, W& object) {
  using Value = std::remove_const_t<W>;
  using Traits = WholeTraits<Value>;
  if (object.size() == 0) return object.data();
  Node<Value>* node = find_node<Value>(sweep, object);
  if (node != nullptr && node->is_open) return object.data();
  Node<Value>* source = node != nullptr && !node->is_constant ? node : nullptr;

  if constexpr (std::is_const_v<W>) {
    if (!Traits::is_exposed(object)) {
      if (node == nullptr) {
        bind_node<Value>(sweep, object, node = sweep.make<Node<Value>>(object));
        node->is_constant = true;
      }
      // A constant may share the storage of an active value, which is therefore read from a copy.
      if (node->shadow == nullptr)
        open_elements(sweep, *node,
                      source != nullptr ? Traits::from_elements(node->shape, object.data()) : Traits::alias(object),
                      source);
      return std::as_const(node->elements).data();
    }
  }
  auto* elements = object.data();
  auto* opened = sweep.make<Node<Value>>(object);
  opened->is_open = true;
  open_elements(sweep, *opened, Traits::alias(object), source);
  bind_node<Value>(sweep, object, opened);
  return elements;
}

/// `From` is a reference. A move takes the elements along, open or not.
template <class W, class From>
Node<W>* node_to_pass(Sweep& sweep, unsigned long active, const W& from) {
  if ((active & 2U) == 0) return nullptr;
  return std::is_rvalue_reference_v<From> ? find_node(sweep, from) : node_to_read(sweep, from);
}

template <class W, class From>
void construct_whole(Sweep& sweep, unsigned long active, W& to, From&& from) {
  Node<W>* node = node_to_pass<W, From&&>(sweep, active, from);
  Stamp::put(*::new (static_cast<void*>(std::addressof(to))) W(std::forward<From>(from)), sweep, node);
  if constexpr (std::is_rvalue_reference_v<From&&>) Stamp::put(from, sweep, nullptr);
}

template <class W, class From>
W& assign_whole(Sweep& sweep, unsigned long active, W& to, From&& from) {
  if (std::addressof(to) == std::addressof(from) && (active & 2U) != 0) return to;
  Node<W>* node = node_to_pass<W, From&&>(sweep, active, from);
  Stamp::put(to = std::forward<From>(from), sweep, node);
  if constexpr (std::is_rvalue_reference_v<From&&>) Stamp::put(from, sweep, nullptr);
  return to;
}

// ---- Arguments ----

/// Gives a whole argument a node, whose tangent is the shadow, or whose adjoint is added to it after the reverse sweep.
template <class W>
void open_argument(Sweep& sweep, const W& value, W& shadow, bool is_constant) {
  WholeTraits<W>::check(shadow, value.shape());
  if (value.data() == nullptr) return;
  if (const Node<W>* known = is_constant ? nullptr : find_node(sweep, value)) {
    if (known->argument_shadow == std::addressof(shadow)) return;
    throw InvalidArgument("ebb: two active arguments hold the same object, but their shadows do not");
  }
  auto* node = sweep.make<Node<W>>(value);
  node->argument_shadow = std::addressof(shadow);
  if (!is_constant) bind_node(sweep, value, node);
  if (sweep.is_forward()) return node->add(shadow);
  sweep.note([node] {
    W& target = *node->argument_shadow;
    WholeTraits<W>::add(target, node->take());
    if (target.is_null()) target = W(node->shape);
  });
}

/// Where the function has changed a whole argument, its shadow holds the adjoint of the new value.
template <class W>
void close_argument(Sweep& sweep, const W& value, W& shadow) {
  const auto* binding = static_cast<const Binding<W>*>(sweep.binding_at(std::addressof(value)));
  if (shadow.is_null() || (binding != nullptr && binding->node == find_node(sweep, value) && !binding->node->is_open))
    return;
  W seed = std::exchange(shadow, W());
  if (Node<W>* node = node_to_read(sweep, value)) node->add(std::move(seed));
}

}  // namespace ebb::detail
