// Containers of plain bytes, which keep their memory from one sweep to the next. Every file that takes a derivative
// compiles the runtime, and instances of the standard containers would take much of that time.
#pragma once

#include <ebb/detail/sweep/tape.h>

#include <cstdint>
#include <cstring>
#include <utility>

namespace ebb::detail {

class BytePile {
 public:
  BytePile() = default;
  BytePile(const BytePile&) = delete;
  BytePile& operator=(const BytePile&) = delete;
  [[gnu::noinline]] ~BytePile() { release(); }

  char* data() const { return data_; }
  std::size_t bytes() const { return size_; }
  std::size_t capacity() const { return capacity_; }
  void shrink_to(std::size_t bytes) { size_ = bytes; }

  [[gnu::noinline]] void reserve(std::size_t bytes) {
    if (bytes <= capacity_) return;
    char* moved = allocate_bytes(bytes).release();
    if (size_ > 0) std::memcpy(moved, data_, size_);
    AlignedDelete()(std::exchange(data_, moved));
    capacity_ = bytes;
  }

  /// Null `bytes` are zeros.
  [[gnu::noinline]] char* append(const void* bytes, std::size_t count) {
    if (size_ + count > capacity_) reserve(size_ + size_ / 2 + count);
    char* added = data_ + size_;
    if (count > 0) bytes != nullptr ? std::memcpy(added, bytes, count) : std::memset(added, 0, count);
    size_ += count;
    return added;
  }

  void assign(const BytePile& other) {
    size_ = 0;
    append(other.data_, other.size_);
  }

  void release() {
    AlignedDelete()(std::exchange(data_, nullptr));
    size_ = capacity_ = 0;
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <class Item>
class Pile : public BytePile {
 public:
  Item* begin() const { return reinterpret_cast<Item*>(data()); }
  Item* end() const { return reinterpret_cast<Item*>(data() + bytes()); }
  std::size_t size() const { return bytes() / sizeof(Item); }
  Item& operator[](std::size_t index) const { return begin()[index]; }
  Item& push(const Item& item) {
    return *reinterpret_cast<Item*>(append(static_cast<const void*>(&item), sizeof(Item)));
  }
  void truncate(std::size_t count) { shrink_to(count * sizeof(Item)); }
  void clear() { shrink_to(0); }

  /// The last takes its place.
  void remove(Item& item) {
    item = end()[-1];
    truncate(size() - 1);
  }
};

/// A hash table from addresses to numbers, with linear probing.
class AddressIndex {
 public:
  /// One more than the address's number, or zero.
  std::size_t find(std::uintptr_t address) const { return count_ > 0 ? slot_of(address).number : 0; }

  [[gnu::noinline]] void set(std::uintptr_t address, std::size_t number) {
    if (4 * count_ >= 3 * slots_.size()) grow();
    Slot& slot = slot_of(address);
    count_ += slot.number == 0 ? 1 : 0;
    slot = {address, number + 1};
  }

  /// Those that follow may have been kept from its slot, so they are placed again.
  [[gnu::noinline]] void erase(std::uintptr_t address) {
    Slot* slot = &slot_of(address);
    for (*slot = {}; (slot = after(slot))->number != 0;) {
      const Slot moved = std::exchange(*slot, {});
      slot_of(moved.address) = moved;
    }
    --count_;
  }

  bool empty() const { return count_ == 0; }

  /// Takes time in proportion to what it held.
  void clear() {
    if (empty()) return;
    if (slots_.size() > kFewestSlots * count_) slots_.clear();
    std::memset(slots_.data(), 0, slots_.bytes());
    count_ = 0;
  }

 private:
  static constexpr std::size_t kFewestSlots = 16;

  struct Slot {
    std::uintptr_t address;
    std::size_t number;
  };

  Slot* after(Slot* slot) const { return slot + 1 != slots_.end() ? slot + 1 : slots_.begin(); }

  [[gnu::noinline]] Slot& slot_of(std::uintptr_t address) const {
    const std::uint64_t hash = address * 0x9E3779B97F4A7C15U;
    Slot* slot = slots_.begin() + (hash >> 32U & (slots_.size() - 1));
    while (slot->number != 0 && slot->address != address) slot = after(slot);
    return *slot;
  }

  [[gnu::cold, gnu::noinline]] void grow() {
    Pile<Slot> old;
    old.assign(slots_);
    const std::size_t bytes = std::max(2 * old.bytes(), kFewestSlots * sizeof(Slot));
    slots_.reserve(bytes);
    slots_.clear();
    slots_.append(nullptr, bytes);
    for (const Slot& slot : old)
      if (slot.number != 0) slot_of(slot.address) = slot;
  }

  Pile<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace ebb::detail
