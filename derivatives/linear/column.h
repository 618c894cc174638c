// A short vector in SIMD registers, for the kernels that rules run. Ebb never differentiates it.
#pragma once

#include <ebb/derivatives/linear/view.h>

#include <cstring>

namespace ebb::linear {

#ifdef __AVX__
inline constexpr Index kRegisterBytes = 32;
#else
inline constexpr Index kRegisterBytes = 16;
#endif

// g++ drops the attribute from a dependent type that is passed to a template, so std::conditional cannot choose.
template <class T, Index Width>
struct Register {
  using Type [[gnu::vector_size(Width * sizeof(T))]] = T;
};

template <class T>
struct Register<T, 1> {
  using Type = T;
};

/// It takes as few registers as hold it exactly.
template <class T, Index Size, Index Width = kRegisterBytes / sizeof(T), bool Fits = (Size >= Width)>
struct Column {
  using Head = typename Register<T, Width>::Type;
  static_assert(sizeof(Head) == Width * sizeof(T));

  [[gnu::always_inline]] void load(const T* from) {
    std::memcpy(&head, from, sizeof head);
    tail.load(from + Width);
  }
  [[gnu::always_inline]] void store(T* to) const {
    std::memcpy(to, &head, sizeof head);
    tail.store(to + Width);
  }
  [[gnu::always_inline]] void add(const Column& other, T factor) {
    head += other.head * factor;
    tail.add(other.tail, factor);
  }
  [[gnu::always_inline]] void multiply(T factor) {
    head *= factor;
    tail.multiply(factor);
  }
  [[gnu::always_inline]] void divide(T divisor) {
    head /= divisor;
    tail.divide(divisor);
  }

  Head head;
  Column<T, Size - Width, Width> tail;
};

template <class T, Index Size, Index Width>
struct Column<T, Size, Width, false> : Column<T, Size, Width / 2> {};

template <class T>
struct Column<T, 0, 1, false> {
  void load(const T* /*from*/) {}
  void store(T* /*to*/) const {}
  void add(const Column& /*other*/, T /*factor*/) {}
  void multiply(T /*factor*/) {}
  void divide(T /*divisor*/) {}
};

}  // namespace ebb::linear
