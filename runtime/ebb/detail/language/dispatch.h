// Virtual tables and pointers to functions, as the Itanium C++ ABI lays them out. Generated code holds the address of
// a table, or of a method, as an integer.
#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <type_traits>
#include <typeinfo>

namespace ebb::detail {

// ---- Virtual tables ----

template <class T>
T vtable_entry(unsigned long table, long offset) {
  return *reinterpret_cast<const T*>(table + static_cast<unsigned long>(offset));  // NOLINT(*-int-to-ptr)
}

inline const std::type_info* dynamic_type(unsigned long table) {
  return vtable_entry<const std::type_info*>(table, -long{sizeof(void*)});
}

/// Stands for a class whose type information is in another file.
template <const char* MangledName>
struct ClassNamed {};

/// Stands for a class with internal linkage. Another file may have one of the same name.
template <class Class>
struct ClassOfThisFile {};

/// Tells whether type information is that of the class: at once, where it is the usual copy of it, or else for certain.
template <class Class>
struct ClassTest {
  static bool by_address(const std::type_info* type) { return type == &typeid(Class); }
  static bool by_name(const std::type_info* type) { return *type == typeid(Class); }
};

template <class Class>
struct ClassTest<ClassOfThisFile<Class>> : ClassTest<Class> {
  static bool by_name(const std::type_info* /*type*/) { return false; }
};

template <const char* MangledName>
struct ClassTest<ClassNamed<MangledName>> {
  static bool by_address(const std::type_info* type) { return type == last_met.load(std::memory_order_relaxed); }
  static bool by_name(const std::type_info* type) {
    if (std::strcmp(type->name(), MangledName) != 0) return false;
    last_met.store(type, std::memory_order_relaxed);
    return true;
  }
  static inline std::atomic<const std::type_info*> last_met{nullptr};
};

/// The place of an object's class in the list, or the list's length.
template <class... Classes>
long place_among(unsigned long table) {
  const std::type_info* type = dynamic_type(table);
  long place = 0;
  if (((ClassTest<Classes>::by_address(type) || (++place, false)) || ...)) return place;
  place = 0;
  static_cast<void>(((ClassTest<Classes>::by_name(type) || (++place, false)) || ...));
  return place;
}

/// As a later base, it keeps the host compiler from dropping what the constructors of the earlier ones store.
struct ReadsMemory {
  ReadsMemory() { __asm__ volatile("" : : "r"(this) : "memory"); }
};

/// The tool gives a class a constructor from this where its table has no symbol that could be named.
struct OnlyVirtualPointers {};

template <class T>
unsigned long first_virtual_pointer() {
  alignas(T) std::array<char, sizeof(T)> storage;
  ::new (static_cast<void*>(storage.data())) T(OnlyVirtualPointers());
  unsigned long pointer = 0;
  std::memcpy(&pointer, storage.data(), sizeof(pointer));
  return pointer;
}

inline constexpr long kCastFails = std::numeric_limits<long>::min();

/// How far dynamic_cast moves the pointer.
template <class To, class From>
long cast_distance(From* from) {
  const volatile void* to = dynamic_cast<To*>(from);
  return to == nullptr ? kCastFails : reinterpret_cast<long>(to) - reinterpret_cast<long>(from);
}

// ---- Pointers to methods: a word that tells the method, and the bytes to add to the object's address ----

template <class Pointer>
unsigned long method_word(Pointer pointer) {
  unsigned long word = 0;
  std::memcpy(&word, &pointer, sizeof(word));
  return word;
}

template <class Pointer>
Pointer method_from(unsigned long word, long adjustment) {
  const std::array<unsigned long, 2> words{word, static_cast<unsigned long>(adjustment)};
  Pointer pointer = nullptr;
  std::memcpy(&pointer, words.data(), sizeof(pointer));
  return pointer;
}

// ---- Functions that have no name ----

/// The function that a closure with no captures converts to.
template <class Pointer, class Closure>
Pointer invoker_of() {
  alignas(Closure) static const char kEmpty = 0;
  return *reinterpret_cast<const Closure*>(&kEmpty);
}

/// Stands in typeid for a type that has no name.
template <int N>
struct Nameless {};

template <class T>
inline constexpr bool kPassedInMemory =
    std::is_class_v<T> || std::is_union_v<T> || std::is_member_function_pointer_v<T>;

template <class T>
char* untyped(T* pointer) {
  return reinterpret_cast<char*>(reinterpret_cast<unsigned long>(pointer));  // NOLINT(*-int-to-ptr)
}

/// An argument as a generated function takes it.
template <class T>
auto as_generated(std::remove_reference_t<T>& argument) {
  if constexpr (std::is_reference_v<T> || kPassedInMemory<T>)
    return untyped(std::addressof(argument));
  else if constexpr (std::is_pointer_v<T>)
    return untyped(argument);
  else if constexpr (std::is_enum_v<T>)
    return static_cast<std::underlying_type_t<T>>(argument);
  else
    return argument;
}

/// Gives a generated copy of a function the type of the original, so that any code can call it through a pointer.
template <auto Copy, class Result, class... Parameters>
Result adapted(Parameters... arguments) {
  if constexpr (kPassedInMemory<Result>) {
    const auto destroy = [](Result* object) { std::destroy_at(object); };
    alignas(Result) std::array<char, sizeof(Result)> storage;
    Copy(storage.data(), as_generated<Parameters>(arguments)...);
    const std::unique_ptr<Result, decltype(destroy)> made(reinterpret_cast<Result*>(storage.data()), destroy);
    return std::move(*made);
  } else if constexpr (std::is_reference_v<Result>) {
    return static_cast<Result>(
        *reinterpret_cast<std::remove_reference_t<Result>*>(Copy(as_generated<Parameters>(arguments)...)));
  } else if constexpr (std::is_pointer_v<Result>) {
    return reinterpret_cast<Result>(Copy(as_generated<Parameters>(arguments)...));
  } else {
    return static_cast<Result>(Copy(as_generated<Parameters>(arguments)...));
  }
}

}  // namespace ebb::detail
