// Stands for the sweep in one share of a parallel loop.
#pragma once

#include <ebb/detail/threads/shares.h>
#include <ebb/detail/vectors/lanes.h>

namespace ebb::detail {

/// Its tape is made of blocks of the sweep's, and so goes when that is rewound.
class ThreadSweep : public TapeEnd<ThreadSweep>, public CellLookup<ThreadSweep> {
 public:
  ThreadSweep(Sweep& sweep, Shares& shares, long share)
      : sweep_(sweep), shares_(shares), own_(shares[share]), is_alone_(shares.count() == 1) {}

  bool is_forward() const { return sweep_.is_forward(); }

  void rewind(void* mark) {
    while (block_ != &none_ && address_of(mark) - address_of(block_ + 1) > block_->size) block_ = block_->earlier;
    room_ = {static_cast<char*>(mark), mark != nullptr ? block_->room().end : nullptr};
  }

  // ---- Objects and their shadows, as in ShadowBuffers ----

  char* allocate_object(long bytes) { return own_.objects.allocate(static_cast<std::size_t>(bytes)); }

  void release_object(void* object, long bytes) {
    std::memset(object, 0, static_cast<std::size_t>(bytes));
    own_.objects.release(static_cast<char*>(object));
  }

  /// Objects that have taken turns with a buffer of the pool cannot be reversed at once, so this is on the tape.
  char* allocate_shadow(long bytes) {
    if (!is_forward()) return ShadowPool::allocate_outside(*this, bytes);
    const SpinLock::Held held(shares_.lock());
    return sweep_.allocate_shadow(bytes);
  }

  void release_shadow(void* shadow) {
    if (shadow == nullptr) return;
    if (is_forward()) {
      const SpinLock::Held held(shares_.lock());
      sweep_.release_shadow(shadow);
    } else if (!ShadowPool::is_outside(static_cast<char*>(shadow))) {
      own_.endings.push({shadow, ShareState::Ending::Kind::Shadow});
    }
  }

  void adopt(void* object, long bytes, void* shadow) {
    const Range range{address_of(object), address_of(object) + static_cast<std::size_t>(bytes),
                      static_cast<char*>(shadow)};
    own_.made.add(range);
    cells().erase(range.begin, range.end);
  }

  void forget(void* object) { end(object, ShareState::Ending::Kind::Object); }
  void release(void* object) { release_shadow(end(object, ShareState::Ending::Kind::ObjectAndShadow)); }

  char* find(void* address) { return range_at(address_of(address)).shadow_at(address_of(address)); }

  // ---- Adjoints that other shares may add to. `where` is as for add_lanes(). ----

  template <class Value, class... Where>
  EBB_INLINE void add_later(void* shadow, const Value& term, const Where&... where) {
    if constexpr (std::is_floating_point_v<Value>) {
      void* sum = is_alone_ ? shadow : own_.increments_of<Value>().at(shadow);
      write_as(sum, read_as<Value>(sum) + term);
    } else {
      using T = typename Value::Scalar;
      if (is_alone_) return add_lanes(shadow, term, where...);
      if (sizeof...(where) == 0 && Increments<T>::are_together(shadow, Value::kLanes))
        return add_lanes(own_.increments_of<T>().at(shadow), term);
      add_each_later(shadow, term, where...);
    }
  }

  template <class P, class... More>
  EBB_INLINE void add_interleaved_later(void* shadow, const P& first, const More&... more) {
    using T = typename P::Scalar;
    constexpr long kFields = 1 + sizeof...(More);
    if (is_alone_ || Increments<T>::are_together(shadow, kFields * P::kLanes))
      return add_interleaved(is_alone_ ? shadow : own_.increments_of<T>().at(shadow), first, more...);
    auto* field = static_cast<T*>(shadow);
    for (const P* terms : {&first, &more...}) add_each_later(field++, *terms, kFields * long{sizeof(T)});
  }

  /// Comes before an adjoint is read or overwritten. That is the reverse of a store, so no other share adds to it.
  template <class Value, class... Where>
  EBB_INLINE void settle(void* shadow, const Where&... where) {
    if (is_alone_) return;
    if constexpr (std::is_floating_point_v<Value>) {
      if (Value* term = own_.increments_of<Value>().find(shadow)) Increments<Value>::move(term, shadow, 1);
    } else {
      using T = typename Value::Scalar;
      if (sizeof...(where) > 0 || !Increments<T>::are_together(shadow, Value::kLanes))
        settle_each<Value>(shadow, where...);
      else if (T* terms = own_.increments_of<T>().find(shadow))
        add_lanes(shadow, load_lanes<Value>(terms)), store_lanes(terms, Value(T{0}));
    }
  }

  [[gnu::noinline]] void settle_bytes(void* shadow, long bytes) {
    ShareState::for_each_type(
        [&](auto zero) { own_.increments_of<decltype(zero)>().settle(shadow, static_cast<std::size_t>(bytes)); });
  }

  /// As pull_copy().
  template <class T>
  void pull_copy_later(void* to, void* from, long bytes, Run run) {
    if (is_alone_) return pull_copy<T>(to, from, bytes, run);
    own_.increments_of<T>().settle(to, static_cast<std::size_t>(bytes));
    for_each_offset<T>(static_cast<std::size_t>(bytes), run, false, [&](std::size_t offset) {
      add_later(static_cast<char*>(from) + offset, read_as<T>(static_cast<char*>(to) + offset));
      write_as<T>(static_cast<char*>(to) + offset, 0);
    });
  }

  // ---- Effects that a replay must not repeat, as in Journal ----

  bool is_replaying() const { return shares_.is_replaying(); }
  bool is_recording() const { return shares_.is_recording(); }
  void touch(void* one_end, void* other_end, long bytes) { shares_.touch(one_end, other_end, bytes); }
  char* next_in_log(std::size_t bytes) { return shares_.next_in_log(own_, bytes); }

  template <class Action>
  auto once(Action action) {
    return run_once(*this, action);
  }

  // ---- Checks, as in Sweep ----

  template <class Accesses>
  void check_found(const Accesses& accesses, const char* line) {
    check_in_one_range(accesses, line, [this](std::uintptr_t address) { return range_at(address); });
  }

  template <class Accesses>
  [[gnu::always_inline]] void check_plain(const Accesses& accesses, Avoided avoided, int number, const char* line) {
    clearances_.check(*this, accesses, avoided, number, line);
  }

  Addresses clear_of(const Access& access, Avoided avoided, const char* line) {
    const SpinLock::Held held(shares_.lock());
    return sweep_.clear_of(access, avoided, line);
  }

 private:
  friend TapeEnd;
  friend CellLookup;

  static constexpr std::size_t kSmallestBlock = 512;
  static constexpr std::size_t kLargestBlock = std::size_t{1} << 16U;

  /// Its bytes follow it.
  struct Block {
    Block* earlier;
    Block* later;
    std::size_t size;

    Room room() { return {reinterpret_cast<char*>(this + 1), reinterpret_cast<char*>(this + 1) + size}; }
  };

  template <class P, class At = long>
  [[gnu::noinline]] void add_each_later(void* shadow, const P& terms, const At& at = sizeof(typename P::Scalar),
                                        const typename P::Mask& mask = typename P::Mask(true)) {
    for (int lane = 0; lane < P::kLanes; ++lane)
      if (mask[lane]) add_later(displaced(shadow, offset_in(at, lane)), terms[lane]);
  }

  template <class P, class At = long>
  [[gnu::noinline]] void settle_each(void* shadow, const At& at = sizeof(typename P::Scalar),
                                     const typename P::Mask& mask = typename P::Mask(true)) {
    for (int lane = 0; lane < P::kLanes; ++lane)
      if (mask[lane]) settle<typename P::Scalar>(displaced(shadow, offset_in(at, lane)));
  }

  Cells& cells() { return own_.cells; }
  Unread& unread() { return sweep_.unread(); }

  /// Gives the object's shadow, if this share has made it.
  char* end(void* object, ShareState::Ending::Kind kind) {
    const Range range = range_at(address_of(object));
    if (range.is_gap || range.begin != address_of(object)) return nullptr;
    cells().erase(range.begin, range.end);
    if (own_.made.remove(range.begin).end != 0) return range.shadow;
    own_.endings.push({object, kind});
    return nullptr;
  }

  // The sweep's ranges do not change while the loop runs, so they may still have one where this share has made another.
  const Range& range_at(std::uintptr_t address) {
    if (const Range& made = own_.made.find(address); !made.is_gap) return made;
    if (ranges_ == nullptr) {
      const SpinLock::Held held(shares_.lock());
      ranges_ = &sweep_.ranges();
    }
    return ranges_->find(address, recent_);
  }

  [[gnu::noinline]] void refill(std::size_t bytes) {
    if (block_->later == nullptr || block_->later->size < bytes) {
      const std::size_t size = std::max(bytes, std::clamp(2 * block_->size, kSmallestBlock, kLargestBlock));
      const SpinLock::Held held(shares_.lock());
      block_->later = ::new (sweep_.allocate(static_cast<long>(sizeof(Block) + size), kCacheLine))
          Block{block_, block_->later, size};
      if (Block* next = block_->later->later) next->earlier = block_->later;
    }
    block_ = block_->later;
    room_ = block_->room();
  }

  Sweep& sweep_;
  Shares& shares_;
  ShareState& own_;
  const bool is_alone_;  ///< It can add to the shadows themselves.
  Block none_{};
  Block* block_ = &none_;
  const Ranges* ranges_ = nullptr;
  Ranges::Recent recent_;
  Clearances clearances_;
};

}  // namespace ebb::detail
