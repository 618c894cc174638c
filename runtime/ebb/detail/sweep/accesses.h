// The accesses to memory that generated code checks at once: one element, or all that a loop nest touches through one
// subscript.
#pragma once

#include <ebb/detail/sweep/ranges.h>

#include <cstdio>
#include <string>

namespace ebb::detail {

/// Runs of `bytes`, repeated at two strides, of either sign.
struct Footprint {
  /// From the first run to the lowest, among the strides from `level` on.
  EBB_HOST_DEVICE long lowest(int level = 0) const {
    return (level < 1 && strides[0] < 0 ? reach(0) : 0) + (level < 2 && strides[1] < 0 ? reach(1) : 0);
  }

  /// From there to the end of the highest.
  EBB_HOST_DEVICE std::size_t span(int level = 0) const {
    return static_cast<std::size_t>(bytes + (level < 1 ? reach(0) : 0) + (level < 2 ? reach(1) : 0) -
                                    2 * lowest(level));
  }

  Addresses hull(std::uintptr_t first, int level = 0) const {
    const std::uintptr_t begin = first + static_cast<std::uintptr_t>(lowest(level));
    return {begin, begin + span(level)};
  }

  /// Whether any of the runs meets the addresses, which may lie between them.
  bool meets(std::uintptr_t first, Addresses other, int level = 0) const {
    const Addresses all = hull(first, level);
    if (!all.meets(other)) return false;
    if (level == 2) return true;
    const auto step = static_cast<std::size_t>(std::labs(strides[level]));
    if (step == 0) return meets(first, other, level + 1);
    const std::uintptr_t start = all.begin - static_cast<std::uintptr_t>(lowest(level + 1));
    const std::uintptr_t end = all.begin + span(level + 1);
    for (std::size_t i = other.begin >= end ? (other.begin - end) / step + 1 : 0;
         i < static_cast<std::size_t>(counts[level]) && all.begin + i * step < other.end; ++i)
      if (meets(start + i * step, other, level + 1)) return true;
    return false;
  }

  EBB_HOST_DEVICE long reach(int level) const { return (counts[level] - 1) * strides[level]; }

  long bytes;
  long counts[2];
  long strides[2];
};

/// lanes.h has its counterpart for several iterations at once.
struct Access {
  /// Whether any of it lies outside these bytes.
  EBB_HOST_DEVICE bool leaves(std::uintptr_t begin, std::size_t size) const {
    const std::size_t span = footprint.span();
    const std::size_t from = first + static_cast<std::uintptr_t>(footprint.lowest()) - begin;
    return __builtin_expect(static_cast<long>(is_made && (span > size || from > size - span)), 0) != 0;
  }

  /// Visits it, if it is made.
  template <class Visit>
  void for_each(Visit visit) const {
    if (is_made) visit(*this);
  }

  std::uintptr_t first;
  bool is_made;
  Footprint footprint;
};

EBB_HOST_DEVICE inline Access accessed(const void* root, long offset, bool is_made, long bytes, long inner_count,
                                       long inner_stride, long outer_count, long outer_stride) {
  return {address_of(root) + static_cast<std::uintptr_t>(offset),
          is_made,
          {bytes, {outer_count, inner_count}, {outer_stride, inner_stride}}};
}

/// `line` is empty where the user has not written the access.
[[noreturn, gnu::noinline, gnu::cold]] EBB_HOST_DEVICE inline void refuse_access(const char* fault, const char* line) {
#ifdef __CUDA_ARCH__
  printf("ebb: %s (%s)\n", fault, line);
  __trap();
  __builtin_unreachable();
#else
  throw InvalidArgument(std::string("ebb: ") + line + (*line != 0 ? ": " : "") + fault);
#endif
}

[[noreturn]] EBB_HOST_DEVICE inline void refuse_count(const char* line) {
  refuse_access("the function uses an element outside an active argument; give a count that covers all that it uses",
                line);
}

template <class Accesses>
[[gnu::always_inline]] EBB_HOST_DEVICE inline void check_bounds(const Accesses& accesses, long begin, long size,
                                                                const char* line) {
  if (accesses.leaves(static_cast<std::uintptr_t>(begin), static_cast<std::size_t>(size))) refuse_count(line);
}

/// `range_at(address)` gives the range that holds an address, or the gap that does.
template <class Accesses, class RangeAt>
void check_in_one_range(const Accesses& accesses, const char* line, RangeAt range_at) {
  accesses.for_each([&](const Access& access) {
    const Range range = range_at(access.first);
    if (range.shadow == nullptr || access.leaves(range.begin, range.end - range.begin)) refuse_count(line);
  });
}

}  // namespace ebb::detail
