// The home of last resort: for any address, the adjoint of the value that was last stored there.
// Each store makes a new cell, so a cell belongs to one value however often its address is reused.
#pragma once

#include <ebb/detail/sweep/pile.h>
#include <ebb/detail/threads/spin_lock.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace ebb::detail {

struct CellEntry {
  char* cell = nullptr;      ///< The adjoint, then a copy of the value.
  std::uint8_t size = 0;     ///< Of the floating type.
  std::uint8_t phase = 0;    ///< The address, modulo the granule.
  std::uint32_t holder = 0;  ///< Zero if the cell is on the tape. Otherwise, which loop has it in a checkpoint.
};

class Cells {
 public:
  /// No two floating values start within one granule.
  static constexpr std::uintptr_t kGranule = sizeof(float);

  /// Makes this one thread's view of cells that others use too, each at its own addresses.
  void view(Cells& shared, SpinLock& lock) {
    shared_ = &shared;
    lock_ = &lock;
    has_any_ = shared.has_any_;
    recent_ = {};
  }

  /// Null where nothing near the address has a cell.
  CellEntry* find(std::uintptr_t address) {
    const std::uintptr_t number = address / kPageBytes;
    Recent& recent = recent_[number % recent_.size()];
    if (recent.number != number) recent = {number, page_at(number)};
    return recent.page != nullptr ? &recent.page->entries[address % kPageBytes / kGranule] : nullptr;
  }

  /// Also ends the cells that start within the new one.
  void set(std::uintptr_t address, char* cell, std::size_t size) {
    CellEntry* entry = find(address);
    if (entry == nullptr) entry = add_page(address);
    *entry = {cell, static_cast<std::uint8_t>(size), static_cast<std::uint8_t>(address % kGranule)};
    if (address % size == 0)  // Then all of it is in this page.
      std::fill_n(entry + 1, size / kGranule - 1, CellEntry{});
    else
      erase(address + 1, address + size);
  }

  /// Calls `visit(address, entry)` for each cell that starts in [begin, end).
  template <class Visit>
  void for_each(std::uintptr_t begin, std::uintptr_t end, Visit visit) {
    for (std::uintptr_t granule = begin - begin % kGranule; granule < end && !empty(); granule += kGranule) {
      CellEntry* entry = find(granule);
      if (entry == nullptr)
        granule += kPageBytes - granule % kPageBytes - kGranule;
      else if (entry->cell != nullptr && granule + entry->phase - begin < end - begin)
        visit(granule + entry->phase, *entry);
    }
  }

  /// As for_each(), over all cells, in no order.
  template <class Visit>
  void for_all(Visit visit) {
    for (const Page* page : pages_) for_each(page->number * kPageBytes, (page->number + 1) * kPageBytes, visit);
  }

  void erase(std::uintptr_t begin, std::uintptr_t end) {
    for_each(begin, end, [](std::uintptr_t, CellEntry& entry) { entry = {}; });
  }

  bool empty() const { return !has_any_; }
  /// The most values of type double that can have cells.
  std::size_t capacity() const { return pages_.size() * kPageBytes / sizeof(double); }
  std::size_t bytes() const { return memory_.capacity(); }

  void clear() {
    if (!std::exchange(has_any_, false)) return;
    pages_.clear();
    index_.clear();
    memory_.clear();
    recent_ = {};
  }

 private:
  static constexpr std::uintptr_t kPageBytes = 512;

  struct Page {
    std::uintptr_t number;
    std::array<CellEntry, kPageBytes / kGranule> entries;
  };

  struct Recent {
    std::uintptr_t number = 0;
    Page* page = nullptr;
  };

  [[gnu::noinline]] Page* page_at(std::uintptr_t number) const {
    if (empty()) return nullptr;
    if (shared_ == nullptr) return own_page_at(number);
    const SpinLock::Held held(*lock_);
    return shared_->own_page_at(number);
  }

  Page* own_page_at(std::uintptr_t number) const {
    const std::size_t found = index_.find(number);
    return found != 0 ? pages_[found - 1] : nullptr;
  }

  [[gnu::noinline]] CellEntry* add_page(std::uintptr_t address) {
    const std::uintptr_t number = address / kPageBytes;
    if (shared_ == nullptr) {
      remember(own_page(number));
    } else {
      const SpinLock::Held held(*lock_);
      remember(shared_->remember(shared_->own_page(number)));
    }
    return find(address);
  }

  Page* own_page(std::uintptr_t number) {
    if (Page* page = own_page_at(number)) return page;
    Page* page = pages_.push(::new (memory_.allocate(sizeof(Page))) Page{number, {}});
    index_.set(number, pages_.size() - 1);
    return page;
  }

  Page* remember(Page* page) {
    has_any_ = true;
    return (recent_[page->number % recent_.size()] = {page->number, page}).page;
  }

  Arena memory_;
  Pile<Page*> pages_;
  AddressIndex index_;  ///< Of the pages, by their numbers.
  std::array<Recent, 64> recent_{};
  Cells* shared_ = nullptr;
  SpinLock* lock_ = nullptr;
  bool has_any_ = false;
};

}  // namespace ebb::detail
