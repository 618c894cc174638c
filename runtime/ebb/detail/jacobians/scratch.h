// Memory for the life of one operator: on the stack if it is little, and otherwise from what the thread keeps.
#pragma once

#include <ebb/detail/sweep/sweep.h>
#include <ebb/detail/vectors/lanes.h>

namespace ebb::detail {

template <class T>
class Scratch {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): that would let a value-initialisation clear the array
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  EBB_INLINE ~Scratch() = default;

  /// With any contents.
  T* take(std::size_t count) {
    if (count <= kOnStack - used_) return stack_ + std::exchange(used_, used_ + count);
    return reinterpret_cast<T*>(owner_.allocate(static_cast<long>(count * sizeof(T)), kCacheLine));
  }

  /// Likewise, for another type that needs no constructor.
  template <class Other>
  Other* take_as(std::size_t count) {
    constexpr std::size_t kUnit = alignof(std::max_align_t) / sizeof(T);
    used_ = (used_ + kUnit - 1) / kUnit * kUnit;
    return reinterpret_cast<Other*>(take((count * sizeof(Other) + sizeof(T) - 1) / sizeof(T)));
  }

  /// For the function's recording, where there is one.
  Sweep& recording() { return recording_; }

 private:
  static constexpr std::size_t kOnStack = 256;

  alignas(kCacheLine) T stack_[kOnStack];
  std::size_t used_ = 0;
  Sweep owner_;
  Sweep recording_;
};

}  // namespace ebb::detail
