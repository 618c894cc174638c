// The memory behind tensors and behind what their rules save.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace ebb {

/// Sets how many bytes of freed tensor memory are kept for reuse, and returns the excess. The default is 1 GiB.
void set_tensor_cache_limit(std::size_t bytes);

/// The bytes of freed tensor memory that are kept now.
std::size_t tensor_cache_size();

namespace detail {

/// Uninitialised bytes that start on a cache line. Copies share them.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t bytes);
  Buffer(const Buffer& other) noexcept : header_(other.header_) {
    if (header_ != nullptr) header_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Buffer(Buffer&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  Buffer& operator=(Buffer other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~Buffer() {
    if (header_ != nullptr) release();
  }

  template <class T>
  T* as() const {
    return header_ == nullptr ? nullptr : reinterpret_cast<T*>(header_ + 1);
  }
  bool is_null() const { return header_ == nullptr; }
  bool is_unique() const { return use_count() == 1; }
  long use_count() const { return is_null() ? 0 : static_cast<long>(header_->owners.load(std::memory_order_acquire)); }
  /// Of the whole block that it keeps alive.
  std::size_t bytes() const { return is_null() ? 0 : header_->block_size; }

 private:
  /// Lies directly before the bytes.
  struct Header {
    std::atomic<std::size_t> owners;
    std::byte* block;
    std::size_t block_size;
  };

  void release() noexcept;

  Header* header_ = nullptr;
};

}  // namespace detail
}  // namespace ebb
