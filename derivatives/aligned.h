// The C library's other ways to allocate aligned memory, in terms of aligned_alloc, which the tool follows.
#pragma once

#include <ebb/attributes.h>

#include <cerrno>
#include <cstdlib>

namespace ebb::aligned {

// C asks for a whole number of alignments. The alignment is a power of two.
inline void* allocate(std::size_t alignment, std::size_t bytes) {
  const std::size_t rounded = (bytes + alignment - 1) & -alignment;
  return rounded < bytes ? nullptr : ::aligned_alloc(alignment, rounded);
}

[[ebb::stands_for("posix_memalign")]] inline int allocate_into(void** result, std::size_t alignment,
                                                               std::size_t bytes) {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* block = allocate(alignment, bytes);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

[[ebb::stands_for("memalign")]] inline void* allocate_with_any_alignment(std::size_t alignment, std::size_t bytes) {
  std::size_t power = sizeof(void*);
  while (power < alignment && power != 0) power *= 2;
  return power == 0 ? nullptr : allocate(power, bytes);
}

}  // namespace ebb::aligned
