// Eigen's memory, in a form whose allocations Ebb can follow. Arithmetic on an address, even in an assertion, would
// keep a small matrix out of registers.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

#include <cstdlib>
#include <cstring>

namespace ebb::eigen {

template <class T>
using IfPlain = If<!Eigen::NumTraits<T>::RequireInitialization>;

[[ebb::stands_for("Eigen::internal::aligned_malloc")]] inline void* allocate_bytes(std::size_t bytes) {
  return detail::allocate_with<internal::aligned_malloc>(bytes);
}

[[ebb::stands_for("Eigen::internal::aligned_free")]] inline void free_bytes(void* block) {
  detail::free_with<internal::aligned_free>(block);
}

[[noreturn, no_derivative, gnu::noinline]] inline void run_out_of_memory() {
  internal::throw_std_bad_alloc();
  std::abort();
}

// Each matrix has several checks that would otherwise end in a copy of the throw.
[[ebb::stands_for("Eigen::internal::throw_std_bad_alloc")]] inline void fail_to_allocate() { run_out_of_memory(); }

// An empty matrix has a block too, so that the allocation is under no condition. Empty indices have none, as Eigen
// knows a missing permutation by its null pointer.
template <class T, bool Align, IfPlain<T> = true>
[[ebb::stands_for("Eigen::internal::conditional_aligned_new_auto")]] T* allocate(std::size_t count) {
  if (std::is_integral_v<T> && count == 0) return nullptr;
  internal::check_size_for_overflow<T>(count);
  return static_cast<T*>(internal::conditional_aligned_malloc<Align>(count * sizeof(T)));
}

template <class T, IfPlain<T> = true>
[[ebb::stands_for("Eigen::internal::smart_copy")]] void copy(const T* first, const T* last, T* to) {
  if (first != last) std::memcpy(static_cast<void*>(to), first, static_cast<std::size_t>(last - first) * sizeof(T));
}

template <class T, bool Align, IfPlain<T> = true>
[[ebb::stands_for("Eigen::internal::conditional_aligned_realloc_new_auto")]] T* reallocate(T* block, std::size_t count,
                                                                                           std::size_t old_count) {
  T* moved = allocate<T, Align>(count);
  if (block != nullptr) copy<T>(block, block + std::min(count, old_count), moved);
  internal::conditional_aligned_free<Align>(block);
  return moved;
}

// Whether a matrix is new is known at compile time, and whether its size changes is not.
template <template <class, int, int, int, int> class Storage, class T, int Rows, int Cols, int Options>
[[ebb::stands_for("Eigen::DenseStorage::resize", "Eigen::internal::DenseStorage_impl::resize")]] void resize(
    Storage<T, Eigen::Dynamic, Rows, Cols, Options>& storage, Index size, Index rows, Index cols) {
  if (storage.data() == nullptr)
    ::new (&storage) Storage<T, Eigen::Dynamic, Rows, Cols, Options>(size, rows, cols);
  else
    storage.resize(size, rows, cols);
}

template <class T, int Size, int Options, int Alignment, If<std::is_arithmetic_v<T>> = true>
[[ebb::stands_for("Eigen::internal::plain_array::plain_array")]] void construct_without_asserting_alignment(
    internal::plain_array<T, Size, Options, Alignment>& /*array*/) {}

template <class Derived, class Unused>
[[ebb::stands_for("Eigen::MapBase::checkSanity")]] void map_without_asserting_alignment(
    const Eigen::MapBase<Derived, Eigen::ReadOnlyAccessors>& /*map*/, Unused* /*unused*/) {}

}  // namespace ebb::eigen
