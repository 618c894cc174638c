// Working with a model and its derivative, which are objects of one type. The parameters of a model are its floating
// values, in members and in containers at any depth, but for those in fields marked [[no_derivative]].
#pragma once

#include <ebb/detail/arguments/structure.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace ebb {
namespace detail {

template <class Object, class T>
using LikeObject = std::conditional_t<std::is_const_v<Object>, const T, T>;

/// Calls a function with each run of parameters of the objects, which it may write to unless they are const.
template <class Call, class... Objects>
struct ParameterVisitor : Visitor {
  explicit ParameterVisitor(Call given) : call(std::move(given)) {}

  template <class... T>
  void floats(std::size_t count, T*... runs) {
    if (!frozen) call(count, static_cast<LikeObject<Objects, T>*>(runs)...);
  }

  template <class... W>
  void whole(W&... values) {
    if (frozen) return;
    const auto& first = std::get<0>(std::tie(values...));
    (WholeTraits<W>::check(values, first.shape()), ...);
    require_same_shape(((values.size() == first.size()) && ...));
    call(first.size(), elements(static_cast<LikeObject<Objects, W>&>(values))...);
  }

  template <class W>
  static auto* elements(W& value) {
    if constexpr (std::is_const_v<W>)
      return value.data();
    else
      return WholeTraits<W>::writable(value);
  }

  Call call;
};

template <class Call, class... T>
void for_each_run(Call call, T&... objects) {
  ParameterVisitor<Call, T...> visit(std::move(call));
  zip(visit, objects...);
}

struct Zeroer : Visitor {
  template <class T>
  void floats(std::size_t count, T* run) {
    std::fill_n(run, count, T{0});
  }

  template <class W>
  void whole(W& value) {
    value = symbolic || (value.is_null() && value.size() == 0) ? W() : W(value.shape());
  }

  bool symbolic = false;
};

/// A `symbolic` zero of a whole value has no elements.
template <class T>
void set_to_zero(T& object, bool symbolic) {
  Zeroer visit;
  visit.symbolic = symbolic;
  zip(visit, object);
}

/// As zero_like(), with symbolic zeros.
template <class T>
T blank_like(const T& object) {
  if constexpr (kIsWhole<T>) {
    if constexpr (std::is_floating_point_v<typename T::value_type>) return T();
  } else if constexpr (kIsVector<T>) {
    using Element = typename T::value_type;
    if constexpr (std::is_floating_point_v<Element>) return T(object.size(), 0, object.get_allocator());
  }
  T copy(object);
  set_to_zero(copy, /*symbolic=*/true);
  return copy;
}

/// Without `Adds`, it only checks the shapes.
template <class Scale, bool Adds>
struct Updater : Visitor {
  explicit Updater(Scale given) : scale(given) {}

  template <class T>
  void floats(std::size_t count, T* values, const T* changes) {
    if (!Adds || frozen) return;
    const auto factor = static_cast<T>(scale);
    for (std::size_t i = 0; i < count; ++i) values[i] += factor * changes[i];
  }

  template <class W>
  void whole(W& value, const W& change) {
    if (frozen) return;
    WholeTraits<W>::check(change, value.shape());
    if (Adds) WholeTraits<W>::add(value, static_cast<typename W::value_type>(scale), change);
  }

  Scale scale;
};

}  // namespace detail

/// A copy in which every floating value is zero.
template <class T>
T zero_like(const T& object) {
  T copy(object);
  detail::set_to_zero(copy, /*symbolic=*/false);
  return copy;
}

/// model += scale * derivative
template <class T, class Scale>
void update(T& model, const T& derivative, Scale scale) {
  // Shapes are checked first, so that a mismatch changes nothing.
  detail::Updater<Scale, false> check(scale);
  detail::zip(check, model, derivative);
  detail::Updater<Scale, true> add(scale);
  detail::zip(add, model, derivative);
}

/// for_each_parameter(model, others..., visit) calls `visit` with a reference to each parameter of the model, and to
/// the same parameter of each of the other objects.
template <class... Arguments>
void for_each_parameter(Arguments&&... arguments);

namespace detail {

template <class Call, class Objects, std::size_t... I>
void visit_parameters(Call& call, const Objects& objects, std::index_sequence<I...> /*indices*/) {
  const auto each = [&](std::size_t count, auto*... runs) {
    for (std::size_t i = 0; i < count; ++i) call(runs[i]...);
  };
  for_each_run(each, std::get<I>(objects)...);
}

}  // namespace detail

template <class... Arguments>
void for_each_parameter(Arguments&&... arguments) {
  constexpr std::size_t kObjects = sizeof...(Arguments) - 1;
  const auto all = std::tie(arguments...);
  detail::visit_parameters(std::get<kObjects>(all), all, std::make_index_sequence<kObjects>());
}

/// The parameters, in order of declaration.
template <class Element = double, class T>
std::vector<Element> flatten(const T& model) {
  std::vector<Element> flat;
  detail::for_each_run([&](std::size_t count, const auto* run) { flat.insert(flat.end(), run, run + count); }, model);
  return flat;
}

/// Sets the parameters from a container in the order of flatten(). Throws std::invalid_argument if its size is wrong.
template <class T, class Flat>
void unflatten(T& model, const Flat& flat) {
  std::size_t total = 0;
  detail::for_each_run([&](std::size_t count, const auto* /*run*/) { total += count; }, std::as_const(model));
  if (total != std::size(flat))
    throw std::invalid_argument("ebb::unflatten: the model has another number of parameters");
  auto next = std::begin(flat);
  for_each_parameter(model,
                     [&](auto& value) { value = static_cast<std::remove_reference_t<decltype(value)>>(*next++); });
}

}  // namespace ebb
