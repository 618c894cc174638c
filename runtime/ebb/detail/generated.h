// The vocabulary of generated code.
#pragma once

#include <ebb/detail/agreement.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/jacobians/path_counts.h>
#include <ebb/detail/language/local_names.h>
#include <ebb/detail/request.h>
#include <ebb/detail/ties/met.h>
#include <ebb/detail/vectors/lane_math.h>
#include <ebb/lost.h>
#include <ebb/rule.h>

#include <cstdlib>
#include <limits>

namespace ebb::detail {

// ---- Naming ----

template <class T>
using Same = T;

template <class T, class Class>
using Member = T Class::*;

// ---- Memory ----

/// Generated code keeps no constness.
template <class T>
EBB_HOST_DEVICE char* raw(T* pointer) {
  if constexpr (std::is_function_v<T>)
    return reinterpret_cast<char*>(pointer);
  else
    return static_cast<char*>(erase(pointer));
}

EBB_HOST_DEVICE inline char* raw(std::nullptr_t) { return nullptr; }

template <class T>
EBB_HOST_DEVICE char* raw_address(T&& object) {
  return raw(__builtin_addressof(object));
}

template <class T>
EBB_HOST_DEVICE T* as(void* pointer) {
  return static_cast<T*>(pointer);
}

EBB_HOST_DEVICE inline long bytes_between(const void* from, const void* to) {
  return static_cast<long>(address_of(to) - address_of(from));
}

/// As memmove and memset, but the pointers may be null if there are no bytes.
EBB_HOST_DEVICE inline void move_bytes(void* to, const void* from, long bytes) {
#ifdef __CUDA_ARCH__
  for (long done = 0; done < bytes; ++done) {
    const long i = address_of(to) < address_of(from) ? done : bytes - 1 - done;
    static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
  }
#else
  if (bytes > 0) std::memmove(to, from, static_cast<std::size_t>(bytes));
#endif
}

EBB_HOST_DEVICE inline void fill_bytes(void* to, int byte, long bytes) {
  if (bytes > 0) std::memset(to, byte, static_cast<std::size_t>(bytes));
}

template <class To, class From>
EBB_HOST_DEVICE To from_bits(From value) {
  return read_as<To>(&value);
}

template <class T>
void destroy(void* object) {
  static_cast<T*>(object)->T::~T();
}

// ---- Exceptions ----

template <class Exception>
[[noreturn, gnu::noinline, gnu::cold]] void raise(const Exception& exception) {
  throw exception;
}

/// Runs a cleanup if an exception passes before it is dismissed.
template <class Cleanup>
class OnUnwind {
 public:
  EBB_HOST_DEVICE explicit OnUnwind(Cleanup cleanup) : cleanup_(cleanup) {}
  OnUnwind(const OnUnwind&) = delete;
  OnUnwind& operator=(const OnUnwind&) = delete;
  [[gnu::always_inline]] EBB_HOST_DEVICE ~OnUnwind() {
    if (armed_) cleanup_();
  }

  EBB_HOST_DEVICE void dismiss() { armed_ = false; }

 private:
  Cleanup cleanup_;
  bool armed_ = true;
};

// ---- Adjoints: one that is zero contributes zero, even where the partial derivative is infinite or NaN ----

// The partial is what is replaced, so that the product can still be fused with an addition.
template <class T, IfFloating<T> = true>
EBB_INLINE EBB_HOST_DEVICE T times(T adjoint, T partial) {
  return adjoint * (adjoint != 0 ? partial : 0);
}

template <class T, IfFloating<T> = true>
EBB_INLINE EBB_HOST_DEVICE T over(T adjoint, T divisor) {
  return adjoint / (adjoint != 0 ? divisor : 1);
}

/// A tangent or an adjoint for each of kDirections directions.
template <class T>
using Directions = Pack<T, (EBB_VECTOR_BYTES < 64 ? 8 : 16), (EBB_VECTOR_BYTES < 32 ? 2 : 1)>;

template <class T>
EBB_INLINE bool is_nonzero(const Directions<T>& adjoints) {
  static_assert(sizeof(adjoints) == kDirections * sizeof(T));
  bool any = false;
  EBB_UNROLLED for (int lane = 0; lane < kDirections; ++lane) any |= adjoints[lane] != 0;
  return any;
}

}  // namespace ebb::detail
