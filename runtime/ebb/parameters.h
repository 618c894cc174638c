// Working with a model and its derivative, which are objects of one type. The parameters of a model are its floating
// values, in members and in containers at any depth, but for those in fields marked [[no_derivative]].
#pragma once

#include <ebb/detail/structure.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace ebb {
namespace detail {

/// Calls a function with each run of parameters.
template <class Call>
struct ParameterVisitor : Visitor {
  explicit ParameterVisitor(Call call) : call(std::move(call)) {}

  template <class... T>
  void floats(std::size_t count, T*... runs) {
    if (!frozen) call(count, runs...);
  }

  Call call;
};

template <class Call, class... T>
void for_each_run(Call call, const T&... objects) {
  ParameterVisitor<Call> visit(std::move(call));
  zip(visit, objects...);
}

struct Zeroer : Visitor {
  template <class T>
  void floats(std::size_t count, T* run) {
    std::fill_n(run, count, T{0});
  }
};

template <class T>
void set_to_zero(T& object) {
  Zeroer visit;
  zip(visit, object);
}

}  // namespace detail

/// A copy in which every floating value is zero.
template <class T>
T zero_like(const T& object) {
  if constexpr (detail::kIsVector<T>) {
    if constexpr (std::is_floating_point_v<typename T::value_type>) return T(object.size(), 0, object.get_allocator());
  }
  T copy(object);
  detail::set_to_zero(copy);
  return copy;
}

/// model += scale * derivative
template <class T, class Scale>
void update(T& model, const T& derivative, Scale scale) {
  const auto add = [scale](std::size_t count, auto* values, const auto* changes) {
    const auto factor = static_cast<std::remove_pointer_t<decltype(values)>>(scale);
    for (std::size_t i = 0; i < count; ++i) values[i] += factor * changes[i];
  };
  // Shapes are checked first, so that a mismatch changes nothing.
  detail::for_each_run([](auto...) {}, model, derivative);
  detail::for_each_run(add, model, derivative);
}

/// for_each_parameter(model, others..., visit) calls `visit` with a reference to each parameter of the model, and to
/// the same parameter of each of the other objects.
template <class... Arguments>
void for_each_parameter(Arguments&&... arguments);

namespace detail {

template <class Object, class T>
using LikeObject = std::conditional_t<std::is_const_v<std::remove_reference_t<Object>>, const T, T>;

template <class Call, class Objects, std::size_t... I>
void visit_parameters(Call& call, const Objects& objects, std::index_sequence<I...> /*indices*/) {
  const auto each = [&](std::size_t count, auto*... runs) {
    for (std::size_t i = 0; i < count; ++i)
      call(static_cast<LikeObject<std::tuple_element_t<I, Objects>, std::remove_pointer_t<decltype(runs)>>&>(
          runs[i])...);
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
  detail::for_each_run([&](std::size_t count, const auto* /*run*/) { total += count; }, model);
  if (total != std::size(flat))
    throw std::invalid_argument("ebb::unflatten: the model has another number of parameters");
  auto next = std::begin(flat);
  for_each_parameter(model,
                     [&](auto& value) { value = static_cast<std::remove_reference_t<decltype(value)>>(*next++); });
}

}  // namespace ebb
