// The memory in which a forward sweep saves values. It is handed out by bumping a pointer, and kept for the next sweep.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace ebb::detail {

inline constexpr std::size_t kCacheLine = 64;

struct AlignedDelete {
  void operator()(char* memory) const { ::operator delete(memory, std::align_val_t{kCacheLine}); }
};

using Bytes = std::unique_ptr<char, AlignedDelete>;

inline Bytes allocate_bytes(std::size_t size) {
  return Bytes(static_cast<char*>(::operator new(size, std::align_val_t{kCacheLine})));
}

/// The free part of one chunk.
struct Room {
  char* begin = nullptr;
  char* end = nullptr;
};

/// Chunks never move, so records may point to one another.
class Tape {
 public:
  /// The next chunk that has this much room.
  Room advance(std::size_t bytes) {
    while (used_ < chunks_.size() && chunks_[used_].size < bytes) ++used_;
    if (used_ == chunks_.size()) {
      const std::size_t size = std::max({bytes, capacity_ / 2, kFirstChunk});
      chunks_.push_back({allocate_bytes(size), size});
      capacity_ += size;
    }
    const Chunk& chunk = chunks_[used_++];
    return {chunk.memory.get(), chunk.memory.get() + chunk.size};
  }

  /// Goes back to a position that was once the start of the room. Null is the very beginning.
  Room rewind(char* mark) {
    for (; used_ > 0; --used_) {
      const Chunk& chunk = chunks_[used_ - 1];
      const auto offset = reinterpret_cast<std::size_t>(mark) - reinterpret_cast<std::size_t>(chunk.memory.get());
      if (offset <= chunk.size) return {mark, chunk.memory.get() + chunk.size};
    }
    return {};
  }

  std::size_t capacity() const { return capacity_; }

 private:
  static constexpr std::size_t kFirstChunk = std::size_t{1} << 16U;

  struct Chunk {
    Bytes memory;
    std::size_t size;
  };

  std::vector<Chunk> chunks_;
  std::size_t used_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace ebb::detail
