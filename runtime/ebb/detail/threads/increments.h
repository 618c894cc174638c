// What one share of a parallel loop adds to shadows that the others may add to as well, where nothing was known of them
// before the loop. The additions wait in private pages, which are made as they are needed.
#pragma once

#include <ebb/detail/sweep/ranges.h>
#include <ebb/detail/sweep/transfer.h>

namespace ebb::detail {

/// For the adjoints of one floating type.
template <class T>
class Increments {
 public:
  std::size_t bytes() const { return pages_.size() * sizeof(Page); }

  /// Whether so many values from here on are side by side in one page.
  static bool are_together(const void* shadow, long count) {
    return index_of(address_of(shadow)) + static_cast<std::size_t>(count) <= kPerPage;
  }

  /// Null if nothing has been added in its page.
  [[gnu::always_inline]] T* find(const void* shadow) {
    const std::uintptr_t start = start_of(address_of(shadow));
    Recent& recent = recent_for(start);
    if (__builtin_expect(recent.start != start, 0)) recent = {start, page_at(start)};
    return recent.page != nullptr ? recent.page->values + index_of(address_of(shadow)) : nullptr;
  }

  [[gnu::always_inline]] T* at(const void* shadow) {
    T* found = find(shadow);
    return __builtin_expect(found != nullptr, 1) ? found : add_page(shadow);
  }

  /// Moves to the shadows what has been added to those in these bytes.
  void settle(const void* first, std::size_t bytes) {
    for (std::uintptr_t phase = 0; phases_ >> phase != 0; ++phase) {
      if ((phases_ >> phase & 1U) == 0) continue;
      const std::uintptr_t end = address_of(first) + bytes;
      for (std::uintptr_t at = address_of(first) + (phase - address_of(first)) % sizeof(T); at < end;) {
        const std::size_t count = std::min(kPerPage - index_of(at), (end - at + sizeof(T) - 1) / sizeof(T));
        if (T* terms = find(pointer_to(at))) move(terms, pointer_to(at), count);
        at += count * sizeof(T);
      }
    }
  }

  /// A page takes in memory that is no shadow, or is another thread's. There its terms are zero.
  [[gnu::always_inline]] static void move(T* terms, void* shadow, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      char* to = static_cast<char*>(shadow) + i * sizeof(T);
      if (terms[i] != 0) write_as<T>(to, read_as<T>(to) + std::exchange(terms[i], 0));
    }
  }

  /// Settles, in the order of the shares, each page that this one is the first to have. So all of them may do this at
  /// once. `of(share)` gives a share's increments.
  template <class Of>
  void add_up(long own, long shares, const Of& of) const {
    for (const Page* mine : pages_) {
      long share = 0;
      while (share < own && of(share).page_at(mine->start) == nullptr) ++share;
      if (share < own) continue;
      for (; share < shares; ++share)
        if (Page* page = of(share).page_at(mine->start)) move(page->values, pointer_to(page->start), kPerPage);
    }
  }

  void clear() {
    for (const Page* page : pages_) recent_for(page->start) = {};
    pages_.clear();
    index_.clear();
    memory_.clear();
    phases_ = 0;
  }

 private:
  static constexpr std::uintptr_t kPageBytes = 2048;
  static constexpr std::size_t kPerPage = kPageBytes / sizeof(T);

  struct Page {
    T values[kPerPage];
    std::uintptr_t start;
  };

  struct Recent {
    std::uintptr_t start = 0;
    Page* page = nullptr;
  };

  // The members of a packed class have pages of their own, which start as far out of line as they do.
  static std::uintptr_t start_of(std::uintptr_t address) { return address & ~(kPageBytes - sizeof(T)); }
  static std::size_t index_of(std::uintptr_t address) { return address % kPageBytes / sizeof(T); }
  static void* pointer_to(std::uintptr_t address) { return reinterpret_cast<void*>(address); }  // NOLINT(*-int-to-ptr)

  // Arrays are often a power of two apart.
  Recent& recent_for(std::uintptr_t start) { return recent_[start * 0x9E3779B97F4A7C15U >> 54U]; }

  [[gnu::noinline]] Page* page_at(std::uintptr_t start) const {
    const std::size_t found = index_.find(start);
    return found != 0 ? pages_[found - 1] : nullptr;
  }

  [[gnu::noinline]] T* add_page(const void* shadow) {
    const std::uintptr_t start = start_of(address_of(shadow));
    char* memory = aligned_up(memory_.allocate(sizeof(Page) + kCacheLine), kCacheLine);
    recent_for(start) = {start, pages_.push(::new (memory) Page{{}, start})};
    index_.set(start, pages_.size() - 1);
    phases_ |= 1U << start % sizeof(T);
    return find(shadow);
  }

  Arena memory_;
  Pile<Page*> pages_;
  AddressIndex index_;   ///< Of the pages, by their starts.
  unsigned phases_ = 0;  ///< A bit for each remainder that a start has by the size of a value.
  std::array<Recent, 1024> recent_{};
};

}  // namespace ebb::detail
