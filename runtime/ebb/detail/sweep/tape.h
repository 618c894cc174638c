// The memory in which a forward sweep saves values. It is handed out by bumping a pointer, and kept for the next sweep.
#pragma once

#include <ebb/budget.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace ebb::detail {

inline constexpr std::size_t kCacheLine = 64;

struct AlignedDelete {
  void operator()(char* memory) const { ::operator delete(memory, std::align_val_t{kCacheLine}); }
};

using Bytes = std::unique_ptr<char, AlignedDelete>;

[[gnu::noinline]] inline Bytes allocate_bytes(std::size_t size) {
  void* memory = ::operator new(size, std::align_val_t{kCacheLine}, std::nothrow);
  if (memory == nullptr)
    throw OutOfTape(
        "ebb: the machine has no memory for %zu more bytes of a derivative, whose tape budget is %zu; lower that with "
        "ebb::set_tape_budget",
        size, ebb::tape_budget());
  return Bytes(static_cast<char*>(memory));
}

/// The first address from here on that has this alignment.
inline char* aligned_up(char* memory, std::size_t alignment) {
  return memory + (-reinterpret_cast<std::size_t>(memory) & (alignment - 1));
}

/// The free part of one chunk.
struct Room {
  /// Whole words. If they do not fit, `refill(bytes)` first makes this a room in which they do.
  template <class Refill>
  [[gnu::always_inline]] char* take(std::size_t bytes, Refill refill) {
    bytes = (bytes + 7U) & ~std::size_t{7};
    if (bytes > static_cast<std::size_t>(end - begin)) refill(bytes);
    return std::exchange(begin, begin + bytes);
  }

  char* begin = nullptr;
  char* end = nullptr;
};

/// The end of a tape, where generated code writes. `Owner::refill(bytes)` makes a room in which that many fit.
template <class Owner>
class TapeEnd {
 public:
  char* allocate(long bytes) {
    return room_.take(static_cast<std::size_t>(bytes),
                      [this](std::size_t size) { static_cast<Owner*>(this)->refill(size); });
  }

  char* allocate(long bytes, std::size_t alignment) {
    return aligned_up(allocate(bytes + static_cast<long>(alignment)), alignment);
  }

  char* mark() const { return room_.begin; }

 private:
  friend Owner;
  TapeEnd() = default;

  Room room_;
};

/// Chunks never move, so records may point to one another.
class Tape {
 public:
  Tape() = default;
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() {
    rewind(nullptr);
    trim(0);
  }

  /// The chunks, and what is charged beside them, never take more. The tape must be empty.
  void set_budget(std::size_t bytes) {
    if (bytes != budget_) trim(0);
    budget_ = bytes;
  }

  /// A chunk that has this much room.
  [[gnu::noinline]] Room advance(std::size_t bytes) {
    Chunk** spare = &spare_;
    while (*spare != nullptr && (*spare)->size < bytes) spare = &(*spare)->next;
    if (*spare == nullptr) *(spare = &spare_) = grow(bytes);
    move(*spare, top_);
    filled_ += top_->size;
    return {top_->begin(), top_->begin() + top_->size};
  }

  /// Goes back to a position that was once the start of the room. Null is the very beginning.
  Room rewind(char* mark) {
    for (; top_ != nullptr; move(top_, spare_)) {
      if (top_->holds(mark)) return {mark, top_->begin() + top_->size};
      filled_ -= top_->size;
    }
    return {};
  }

  /// Whether the address has been handed out since the mark.
  bool is_after(const char* address, const char* mark) const {
    for (const Chunk* chunk = top_; chunk != nullptr; chunk = chunk->next)
      if (chunk->holds(mark) || chunk->holds(address))
        return chunk->holds(address) && (!chunk->holds(mark) || address >= mark);
    return false;
  }

  /// Counts memory that is held elsewhere against the budget.
  void charge(std::size_t bytes) {
    make_way(bytes);
    charged_ += bytes;
  }
  void refund(std::size_t bytes) { charged_ -= bytes; }

  std::size_t budget() const { return budget_; }
  std::size_t capacity() const { return capacity_; }
  /// The bytes that have been handed out or charged.
  std::size_t in_use(Room room) const { return filled_ - static_cast<std::size_t>(room.end - room.begin) + charged_; }

 private:
  static constexpr std::size_t kFirstChunk = std::size_t{1} << 16U;
  /// Chunks are small beside the budget, so that little of it is lost at their ends.
  static constexpr std::size_t kFewestChunks = 32;

  /// Its bytes follow it.
  struct alignas(kCacheLine) Chunk {
    Chunk* next;
    std::size_t size;

    char* begin() { return reinterpret_cast<char*>(this + 1); }
    bool holds(const char* address) const {
      return reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(this + 1) <= size;
    }
  };

  static void move(Chunk*& from, Chunk*& to) {
    Chunk* chunk = from;
    from = chunk->next;
    chunk->next = to;
    to = chunk;
  }

  Chunk* grow(std::size_t bytes) {
    const std::size_t usual =
        std::min({std::max(capacity_ / 2, kFirstChunk), budget_ / kFewestChunks, budget_ - filled_ - charged_});
    const std::size_t size = std::max(bytes, usual);
    make_way(size);
    auto* chunk = ::new (allocate_bytes(sizeof(Chunk) + size).release()) Chunk{spare_, size};
    capacity_ += size;
    return chunk;
  }

  [[gnu::noinline]] void make_way(std::size_t bytes) {
    if (bytes > budget_ - filled_ - charged_)
      throw OutOfTape(
          "ebb: a derivative needs at least %zu bytes, and its tape budget is %zu; raise that with "
          "ebb::set_tape_budget. It must hold a few steps of each loop that takes checkpoints, and the whole tape of "
          "any other: see 'ebb explain'",
          filled_ + charged_ + bytes, budget_);
    trim(budget_ - charged_ - bytes);
  }

  /// Frees spare chunks.
  [[gnu::noinline]] void trim(std::size_t capacity) {
    while (capacity_ > capacity && spare_ != nullptr) {
      const Bytes memory(reinterpret_cast<char*>(spare_));
      capacity_ -= spare_->size;
      spare_ = spare_->next;
    }
  }

  Chunk* top_ = nullptr;  ///< The chunks in use, last first.
  Chunk* spare_ = nullptr;
  std::size_t filled_ = 0;
  std::size_t charged_ = 0;
  std::size_t capacity_ = 0;
  std::size_t budget_ = ~std::size_t{0};
};

/// The same kind of memory, outside the budget.
class Arena {
 public:
  char* allocate(std::size_t bytes) {
    return room_.take(bytes, [this](std::size_t size) { room_ = chunks_.advance(size); });
  }
  void clear() { room_ = chunks_.rewind(nullptr); }
  std::size_t capacity() const { return chunks_.capacity(); }

 private:
  Tape chunks_;
  Room room_;
};

}  // namespace ebb::detail
