// Walks the floating values of one object, or of several of one type in step. The tool writes how to walk each class.
#pragma once

#include <ebb/detail/arguments/whole.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/language/dispatch.h>
#include <ebb/detail/late.h>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace ebb::detail {

/// The base of visitors, which add `floats(count, pointers...)`, called for each run of floating values, and
/// `whole(values...)`, called for each value that is differentiated as a whole.
struct Visitor {
  /// If so, `borrowed(pointers...)` is called for each pointer to floating values that the object does not own, and
  /// `unknown()` for each object of a class that this file does not define.
  static constexpr bool kFollowsPointers = false;

  /// Within a field that is marked [[no_derivative]].
  bool frozen = false;

  /// Called for each block of memory that an object owns, before the values in it.
  template <class... T>
  void storage(std::size_t /*count*/, T*... /*blocks*/) {}

  /// Called before that. What it gives lives until all in the block has been visited.
  static bool enter() { return true; }

  /// Called before a vector is visited.
  template <class... T>
  void growable(T&... /*vectors*/) {}

  /// Called before the sizes of vectors are compared.
  template <class... T>
  void reshape(T&... /*vectors*/) {}

  /// Likewise, with the size of the first matrix and the others.
  template <class Size, class... T>
  void reshape_matrix(Size /*rows*/, Size /*cols*/, T&... /*others*/) {}
};

/// The key of a request to walk a class.
template <class T>
struct Fields {};

/// Fields<Derived<T>> walks an object as one of its dynamic type, if that has more floating values, and says so.
template <class T>
struct Derived {};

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

template <class Visit, class T>
inline constexpr bool kIsFollowed =
    Visit::kFollowsPointers && std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>;

template <class Visit, class T, class... Others>
void zip_array([[maybe_unused]] Visit& visit, [[maybe_unused]] std::size_t count, [[maybe_unused]] const T* first,
               [[maybe_unused]] const Others*... others) {
  if constexpr (std::is_floating_point_v<T>)
    visit.floats(count, writable(first), writable(others)...);
  else if constexpr (kMayHoldFloats<T> || kIsFollowed<Visit, T>)
    for (std::size_t i = 0; i < count; ++i) zip(visit, first[i], others[i]...);
}

template <class Visit, class T, class... Others>
bool zip_if_derived([[maybe_unused]] Visit& visit, [[maybe_unused]] const T& object,
                    [[maybe_unused]] const Others&... others) {
  if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T>)
    return late<bool>(static_cast<Fields<Derived<T>>*>(nullptr), visit, object, others...);
  return false;
}

/// For a block of memory that is not within its owner.
template <class Visit, class T, class... Others>
void zip_block(Visit& visit, std::size_t count, const T* first, const Others*... others) {
  if constexpr (std::is_polymorphic_v<T>)
    if (count == 1 && zip_if_derived(visit, *first, *others...)) return;
  [[maybe_unused]] const auto entered = visit.enter();
  if constexpr (kMayHoldFloats<T>) visit.storage(count, writable(first), writable(others)...);
  zip_array(visit, count, first, others...);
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
  } else if constexpr (std::is_class_v<T> || kIsFollowed<Visit, T>) {
    if (!zip_if_derived(visit, object, others...))
      late<void>(static_cast<Fields<T>*>(nullptr), visit, object, others...);
  }
}

// ---- What generated descriptions are written with ----

template <class T, class Object>
const T& field(const Object& object, std::size_t offset) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(std::addressof(object)) + offset);
}

template <class Base, class Object>
const Base& base_of(const Object& object) {
  return (const Base&)object;  // NOLINT(*-cstyle-cast, *-casting): only this cast reaches a private base
}

template <class T>
unsigned long vtable_of(const T& object) {
  return field<unsigned long>(object, 0);
}

template <class... Classes, class T, class... Others>
long place_of_first(const T& object, const Others&... /*others*/) {
  return place_among<Classes...>(vtable_of(object));
}

/// Of a whole object of class `Class`, which has these bases at that offset.
template <class Class, class Visit, class T, class... Others>
bool zip_derived(Visit& visit, std::ptrdiff_t offset, const T& object, const Others&... others) {
  [[maybe_unused]] const auto is_alike = [&](unsigned long other) {
    return other == vtable_of(object) || *dynamic_type(other) == *dynamic_type(vtable_of(object));
  };
  if (!(is_alike(vtable_of(others)) && ...))
    throw InvalidArgument(
        "ebb: a value and its derivative differ in their dynamic types; pass the object as one of its own class");
  const auto whole = [offset](const T& base) {
    return reinterpret_cast<const Class*>(reinterpret_cast<const char*>(std::addressof(base)) - offset);
  };
  zip_block(visit, 1, whole(object), whole(others)...);
  return true;
}

template <class Visit>
void zip_unknown([[maybe_unused]] Visit& visit) {
  if constexpr (Visit::kFollowsPointers) visit.unknown();
}

template <class Visit, class... Pointers>
void zip_borrowed([[maybe_unused]] Visit& visit, [[maybe_unused]] const Pointers&... pointers) {
  if constexpr (Visit::kFollowsPointers)
    visit.borrowed(const_cast<const void*>(static_cast<const volatile void*>(pointers))...);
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
void zip_multimap(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((object.size() == others.size()) && ...));
  for (auto first = object.begin(); first != object.end();) {
    const std::size_t count = object.count(first->first);
    require_same_shape(((others.count(first->first) == count) && ...));
    [&](auto... at) {
      for (std::size_t i = 0; i < count; ++i)
        zip_block(visit, 1, std::addressof((first++)->second), std::addressof((at++)->second)...);
    }(others.equal_range(first->first).first...);
  }
}

// <variant> is not included, so its `get` is found by its argument.
template <std::size_t I = 0, class Visit, template <class...> class Variant, class... Alternatives, class... Others>
void zip_variant(Visit& visit, const Variant<Alternatives...>& object, const Others&... others) {
  using std::get;
  require_same_shape(((object.index() == others.index()) && ...));
  if (object.index() == I) zip(visit, get<I>(object), get<I>(others)...);
  if constexpr (I + 1 < sizeof...(Alternatives)) zip_variant<I + 1>(visit, object, others...);
}

template <class Visit, class T, class... Others>
void zip_optional(Visit& visit, const T& object, const Others&... others) {
  require_same_shape(((object.has_value() == others.has_value()) && ...));
  if (object) zip(visit, *object, *others...);
}

template <class Visit, class T, class... Others>
void zip_owner(Visit& visit, const T& object, const Others&... others) {
  // An object of an open class cannot be copied, so its derivative may be left out.
  if constexpr (!std::is_polymorphic_v<typename T::element_type>) require_same_shape(((!object == !others) && ...));
  if ((object && ... && others)) zip_block(visit, 1, object.get(), others.get()...);
}

}  // namespace ebb::detail
