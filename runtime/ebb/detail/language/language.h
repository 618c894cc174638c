// What generated code needs for the parts of C++ that are more than arithmetic, memory and direct calls.
#pragma once

#include <ebb/detail/arguments/matrices.h>
#include <ebb/detail/language/catching.h>
#include <ebb/detail/language/complex.h>
#include <ebb/detail/language/dispatch.h>
#include <ebb/detail/language/local_names.h>
#include <ebb/detail/language/refusals.h>

#include <cstdlib>

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

namespace ebb::detail {

/// A library's own allocator, which the tool then follows as it does malloc and free. It throws if it fails.
template <void* (*Allocate)(std::size_t)>
void* allocate_with(std::size_t bytes) {
  return Allocate(bytes);
}

template <void (*Free)(void*)>
void free_with(void* block) {
  Free(block);
}

/// The bytes that realloc must carry over from a block of malloc's, if the new block has room for `most`.
inline long bytes_to_carry(void* block, long most) {
#ifdef __APPLE__
  const auto bytes = static_cast<long>(::malloc_size(block));
#else
  const auto bytes = static_cast<long>(::malloc_usable_size(block));
#endif
  return bytes < most ? bytes : most;
}

}  // namespace ebb::detail
