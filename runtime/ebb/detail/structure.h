// Walks the floating values of one object, or of several of one type in step. The tool writes how to walk each class.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/late.h>
#include <ebb/detail/whole.h>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace ebb::detail {

/// The base of visitors, which add `floats(count, pointers...)`, called for each run of floating values, and
/// `whole(values...)`, called for each value that is differentiated as a whole.
struct Visitor {
  /// Within a field that is marked [[no_derivative]].
  bool frozen = false;

  /// Called for each block of memory that an object owns, before the values in it.
  template <class... T>
  void storage(std::size_t /*count*/, T*... /*blocks*/) {}

  /// Called before a vector is visited.
  template <class... T>
  void growable(T&... /*vectors*/) {}

  /// Called before the sizes of vectors are compared.
  template <class... T>
  void reshape(T&... /*vectors*/) {}

  /// Likewise, for matrices.
  template <class... T>
  void reshape_matrix(T&... /*matrices*/) {}
};

/// The key of a request to walk a class.
template <class T>
struct Fields {};

template <class T>
inline constexpr bool kIsVector = false;
template <class T, class Allocator>
inline constexpr bool kIsVector<std::vector<T, Allocator>> = !std::is_same_v<T, bool>;

template <class T>
inline constexpr bool kIsArray = std::is_array_v<T>;
template <class T, std::size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

template <class T>
inline constexpr bool kMayHoldFloats = std::is_floating_point_v<T> || std::is_class_v<T> || std::is_array_v<T>;

inline void require_same_shape(bool is_same) {
  if (!is_same) throw InvalidArgument("ebb: a value and its derivative differ in shape");
}

template <class Visit, class T, class... Others>
void zip(Visit& visit, const T& object, const Others&... others);

/// What `late` comes to for a class. The tool lowers this in its place, where a walk is itself differentiated.
template <class Result, class Key, class... Arguments>
Result answered(Key* key, Arguments&... arguments) {
  return answer(key, arguments...);
}

template <class T>
T* writable(const T* pointer) {
  return const_cast<T*>(pointer);
}

template <class Visit, class T, class... Others>
void zip_array(Visit& visit, [[maybe_unused]] std::size_t count, const T* first, const Others*... others) {
  if constexpr (std::is_floating_point_v<T>)
    visit.floats(count, writable(first), writable(others)...);
  else if constexpr (kMayHoldFloats<T>)
    for (std::size_t i = 0; i < count; ++i) zip(visit, first[i], others[i]...);
}

/// For a block of memory that is not within its owner.
template <class Visit, class T, class... Others>
void zip_block(Visit& visit, std::size_t count, const T* first, const Others*... others) {
  if constexpr (kMayHoldFloats<T>) {
    visit.storage(count, writable(first), writable(others)...);
    zip_array(visit, count, first, others...);
  }
}

template <class Visit, class T, class... Others>
void zip(Visit& visit, const T& object, const Others&... others) {
  if constexpr (std::is_floating_point_v<T>) {
    visit.floats(1, writable(&object), writable(&others)...);
  } else if constexpr (kIsWhole<T>) {
    if constexpr (std::is_floating_point_v<typename T::value_type>)
      visit.whole(*writable(&object), *writable(&others)...);
  } else if constexpr (kIsArray<T>) {
    zip_array(visit, std::size(object), std::data(object), std::data(others)...);
  } else if constexpr (kIsVector<T>) {
    visit.reshape(*writable(&object), *writable(&others)...);
    require_same_shape(((object.size() == others.size()) && ...));
    if constexpr (kMayHoldFloats<typename T::value_type>) visit.growable(*writable(&object), *writable(&others)...);
    zip_block(visit, object.size(), object.data(), others.data()...);
  } else if constexpr (std::is_class_v<T>) {
    late<void>(static_cast<Fields<T>*>(nullptr), visit, object, others...);
  }
}

// ---- What generated descriptions are written with ----

template <class T, class Object>
const T& field(const Object& object, std::size_t offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(std::addressof(object)) + offset);
}

template <class Visit, class... T>
void zip_frozen(Visit& visit, const T&... objects) {
  const bool outer = visit.frozen;
  visit.frozen = true;
  zip(visit, objects...);
  visit.frozen = outer;
}

template <class Visit, class T, class... Others>
void zip_contiguous(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((object.size() == others.size()) && ...));
  if (object.size() > 0) zip_block(visit, object.size(), &object[0], &others[0]...);
}

template <class Visit, class T, class... Others>
void zip_nodes(Visit& visit, const T& object, const Others&... others) {
  const auto size = std::distance(object.begin(), object.end());
  require_same_shape(((std::distance(others.begin(), others.end()) == size) && ...));
  [&](auto... at) {
    for (auto i = size; i > 0; --i) zip_block(visit, 1, std::addressof(*at++)...);
  }(object.begin(), others.begin()...);
}

template <class Visit, class T, class... Others>
void zip_map(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((object.size() == others.size()) && ...));
  for (const auto& [key, value] : object) zip_block(visit, 1, std::addressof(value), std::addressof(others.at(key))...);
}

template <class Visit, class T, class... Others>
void zip_optional(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((object.has_value() == others.has_value()) && ...));
  if (object) zip(visit, *object, *others...);
}

template <class Visit, class T, class... Others>
void zip_owner(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((!object == !others) && ...));
  if (object) zip_block(visit, 1, object.get(), others.get()...);
}

}  // namespace ebb::detail
