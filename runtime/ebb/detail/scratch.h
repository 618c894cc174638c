// Memory for the life of one operator: on the stack if it is little, and otherwise from what the thread keeps.
#pragma once

#include <ebb/detail/sweep.h>

#include <optional>

namespace ebb::detail {

template <class T>
class Scratch {
 public:
  Scratch() {}  // NOLINT(modernize-use-equals-default): that would let a value-initialisation clear the array
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  /// With any contents.
  T* take(std::size_t count) {
    if (count <= kOnStack - used_) return stack_ + std::exchange(used_, used_ + count);
    if (!owner_) owner_.emplace();
    return reinterpret_cast<T*>(owner_->allocate(static_cast<long>(count * sizeof(T)), kCacheLine));
  }

  /// A sweep that lasts until this is called again.
  Sweep& new_sweep() { return sweep_.emplace(); }

 private:
  static constexpr std::size_t kOnStack = 256;

  alignas(kCacheLine) T stack_[kOnStack];
  std::size_t used_ = 0;
  std::optional<Sweep> owner_;
  std::optional<Sweep> sweep_;
};

}  // namespace ebb::detail
