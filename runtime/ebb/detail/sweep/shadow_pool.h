// Buffers for the adjoints of objects that a differentiated function makes.
//
// The forward sweep only decides which buffer belongs to which object, and objects that do not live at the same time
// share one. The reverse sweep fills them, and zeroes each where its object was made. So between sweeps every buffer
// is zero, and none has to be cleared when it is handed out.
#pragma once

#include <ebb/detail/sweep/pile.h>

#include <array>
#include <cstring>

namespace ebb::detail {

class ShadowPool {
 public:
  char* allocate(std::size_t bytes) {
    const unsigned size_class = class_of(bytes);
    Header* header = free_[size_class];
    if (header == nullptr) return grow(size_class);
    free_[size_class] = header->next;
    ++outstanding_;
    return payload(header);
  }

  /// Zeros on a tape. To release them does nothing.
  template <class Tape>
  static char* allocate_outside(Tape& tape, long bytes) {
    auto* header = ::new (tape.allocate(bytes + long{sizeof(Header)}, sizeof(Header))) Header{nullptr, kOutside};
    return static_cast<char*>(std::memset(payload(header), 0, static_cast<std::size_t>(bytes)));
  }

  static bool is_outside(char* buffer) { return reinterpret_cast<Header*>(buffer)[-1].size_class == kOutside; }

  void release(char* buffer) {
    if (buffer == nullptr || is_outside(buffer)) return;
    auto* header = reinterpret_cast<Header*>(buffer) - 1;
    header->next = free_[header->size_class];
    free_[header->size_class] = header;
    --outstanding_;
  }

  /// Takes back the buffers of objects that have outlived the sweep.
  void release_all() {
    if (outstanding_ == 0 && made_ == all_.size()) return;
    made_ = all_.size();
    free_ = {};
    for (Header* header : all_) release(payload(header));
    outstanding_ = 0;
  }

  /// Restores the zeros, after a sweep that was cut short.
  void clear() {
    for (Header* header : all_) std::memset(payload(header), 0, size_of(header->size_class));
  }

  // The buffers that are handed out next depend only on how many have been made, and on the order of the free ones.
  std::size_t made() const { return made_; }

  template <class Visit>
  void for_each_free(Visit visit) const {
    for (Header* header : free_)
      for (; header != nullptr; header = header->next) visit(payload(header));
  }

  /// To when that many had been made, and as if none were free. The later ones are made again, with their contents.
  void go_back(std::size_t made) {
    free_ = {};
    outstanding_ = made_ = made;
  }

  /// Calls `visit(buffer, bytes)` for each buffer.
  template <class Visit>
  void for_each(Visit visit) const {
    for (Header* header : all_) visit(payload(header), size_of(header->size_class));
  }

  bool has_outstanding() const { return outstanding_ > 0; }
  std::size_t capacity() const { return memory_.capacity(); }

 private:
  struct Header {
    Header* next;
    std::size_t size_class;
  };

  static constexpr std::size_t kOutside = ~std::size_t{0};

  // Four classes to each power of two, from 16 bytes.
  static std::size_t size_of(std::size_t size_class) { return (4 + size_class % 4) << (size_class / 4 + 2); }

  static unsigned class_of(std::size_t bytes) {
    if (bytes <= 16) return 0;
    const auto power = static_cast<unsigned>(63 - __builtin_clzll(bytes - 1));
    return 4 * (power - 4) + static_cast<unsigned>((bytes - 1) >> (power - 2) & 3U) + 1;
  }

  static char* payload(Header* header) { return reinterpret_cast<char*>(header + 1); }

  [[gnu::noinline]] char* grow(unsigned size_class) {
    if (made_ < all_.size()) {
      ++outstanding_;
      return payload(all_[made_++]);
    }
    const std::size_t bytes = kCacheLine + (size_of(size_class) + kCacheLine - 1) / kCacheLine * kCacheLine;
    char* buffer = memory_.allocate(bytes) + kCacheLine;
    all_.push(::new (buffer - sizeof(Header)) Header{nullptr, size_class});
    ++made_;
    ++outstanding_;
    return static_cast<char*>(std::memset(buffer, 0, size_of(size_class)));
  }

  std::array<Header*, 256> free_{};
  Pile<Header*> all_;
  std::size_t made_ = 0;  ///< Less than all of them only during a replay.
  std::size_t outstanding_ = 0;
  Arena memory_;
};

}  // namespace ebb::detail
