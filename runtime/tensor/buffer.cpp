#include <ebb/tensor/buffer.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <new>

// The header comes with the sanitizers' runtime, which is a package of its own.
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace ebb {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Keeps freed blocks, which malloc would hand back to the system, so that a repeated step takes no page faults.
class BlockCache {
 public:
  /// The block of this size that was freed last, and so is likeliest to be in the processor's cache, or null.
  void* take(std::size_t size) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_size_.find(size);
    if (found == by_size_.end() || found->second.empty()) return nullptr;
    void* block = found->second.back().block;
    found->second.pop_back();
    held_ -= size;
    return block;
  }

  void give(void* block, std::size_t size) noexcept {
    const std::scoped_lock lock(mutex_);
    if (size > limit_ || !remember(block, size)) std::free(block);
    trim();
  }

  void set_limit(std::size_t limit) {
    const std::scoped_lock lock(mutex_);
    limit_ = limit;
    trim();
  }

  std::size_t held() {
    const std::scoped_lock lock(mutex_);
    return held_;
  }

 private:
  struct Entry {
    void* block;
    std::uint64_t time;
  };

  bool remember(void* block, std::size_t size) noexcept {
    try {
      by_size_[size].push_back({block, clock_++});
    } catch (const std::bad_alloc&) {
      return false;
    }
    held_ += size;
    return true;
  }

  void trim() noexcept {
    const auto oldest_time = [](const auto& bin) { return bin.second.empty() ? UINT64_MAX : bin.second.front().time; };
    while (held_ > limit_) {
      auto& [size, entries] = *std::min_element(by_size_.begin(), by_size_.end(), [&](const auto& a, const auto& b) {
        return oldest_time(a) < oldest_time(b);
      });
      std::free(entries.front().block);
      entries.pop_front();
      held_ -= size;
    }
  }

  std::mutex mutex_;
  std::map<std::size_t, std::deque<Entry>> by_size_;
  std::uint64_t clock_ = 0;
  std::size_t held_ = 0;
  std::size_t limit_ = std::size_t{1} << 30;
};

/// Never destroyed, as a static tensor may be freed later than any other object.
BlockCache& block_cache() {
  static auto* const cache = new BlockCache;
  return *cache;
}

/// Rounds up by an eighth at most, so that tensors of similar sizes can use each other's blocks.
std::size_t size_class(std::size_t size) {
  std::size_t step = cache_line;
  while (step <= size / 16) step *= 2;
  return (size + step - 1) / step * step;
}

/// Only advice: where the system has no huge pages, the block works all the same.
void ask_for_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (std::align(page, huge_page, block, size) != nullptr) madvise(block, size / page * page, MADV_HUGEPAGE);
#endif
}

void* new_block(std::size_t size) {
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  ask_for_huge_pages(block, size);
  return block;
}

}  // namespace

void set_tensor_cache_limit(std::size_t bytes) { block_cache().set_limit(bytes); }

std::size_t tensor_cache_size() { return block_cache().held(); }

namespace detail {

// Blocks under a page are left to malloc, whose per-thread lists need no lock. Under AddressSanitizer only the bytes
// asked for are accessible, and none while a block is in the cache.
Buffer::Buffer(std::size_t bytes) {
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  std::size_t size = sizeof(Header) + cache_line + bytes;
  void* block = nullptr;
  if (size >= page) {
    size = size_class(size);
    block = block_cache().take(size);
  }
  if (block == nullptr) block = new_block(size);

  void* start = static_cast<Header*>(block) + 1;
  std::size_t space = size - sizeof(Header);
  Header* header = static_cast<Header*>(std::align(cache_line, bytes, start, space)) - 1;
  ASAN_POISON_MEMORY_REGION(block, size);
  ASAN_UNPOISON_MEMORY_REGION(header, sizeof(Header) + bytes);
  header_ = new (header) Header{{1}, static_cast<std::byte*>(block), size};
}

void Buffer::release() noexcept {
  if (!is_unique() && header_->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  void* const block = header_->block;
  const std::size_t size = header_->block_size;
  if (size < page) {
    std::free(block);
  } else {
    ASAN_POISON_MEMORY_REGION(block, size);
    block_cache().give(block, size);
  }
}

}  // namespace detail
}  // namespace ebb
