// What lets part of a forward sweep run again: the same memory, at the same addresses, and no effect repeated.
//
// Generated code tells the journal of the objects that a loop uses, of each write to other memory, and of each
// operation that must happen only once. All of that is idle until a loop takes its first checkpoint.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/sweep/pile.h>
#include <ebb/detail/sweep/sweep.h>

namespace ebb::detail {

class ThreadSweep;

/// Gives what the action gives, or gave the first time. The log is a Journal, or one share's part of it.
template <class Log, class Action>
auto run_once(Log& log, Action action) -> std::decay_t<decltype(action())> {
  using Result = std::decay_t<decltype(action())>;
  if constexpr (std::is_void_v<Result>) {
    if (!log.is_replaying()) action();
  } else {
    if (log.is_replaying()) return read_as<Result>(log.next_in_log(sizeof(Result)));
    const Result result = action();
    if (log.is_recording()) write_as(log.next_in_log(sizeof(Result)), result);
    return result;
  }
}

class Journal final : public Workspace::Extension {
 public:
  using Release = void (*)(char*);
  /// The allocator of the objects that the journal makes itself, in place of variables whose scope ends too soon.
  static constexpr unsigned kOwn = 0;

  static Journal& of(Sweep& sweep) {
    Workspace& workspace = sweep.workspace();
    if (!workspace.journal) workspace.journal = std::make_unique<Journal>(workspace);
    return static_cast<Journal&>(*workspace.journal);
  }

  /// Each share of a parallel loop has a log of its own.
  static ThreadSweep& of(ThreadSweep& sweep) { return sweep; }

  explicit Journal(Workspace& workspace) : workspace_(workspace) {}

  bool is_replaying() const { return is_replaying_; }
  bool is_recording() const { return recorders_ > 0 && !is_replaying_; }

  template <class Action>
  auto once(Action action) {
    return run_once(*this, action);
  }

  char* next_in_log(std::size_t bytes) {
    while (position_ + bytes > log_.bytes()) grow_log();
    return log_.data() + std::exchange(position_, position_ + bytes);
  }

  /// For an object that outlives the reverse sweep.
  char* keep(void* object, long bytes, Kept kept) {
    return pinned_.push({static_cast<char*>(object), static_cast<std::size_t>(bytes), nullptr, kOwn, kept}).address;
  }

  /// Between checkpoints, what has been freed is used again in an order that a replay repeats.
  template <class Allocate>
  char* allocate(long bytes, Kept kept, unsigned allocator, Allocate allocate) {
    Block block{nullptr, static_cast<std::size_t>(bytes), nullptr, allocator, kept};
    if (!recycle(block)) block.address = static_cast<char*>(once(allocate));
    return add(block);
  }

  char* allocate(long bytes, Kept kept) {
    return allocate(bytes, kept, kOwn, [=] { return allocate_bytes(static_cast<std::size_t>(bytes)).release(); });
  }

  [[gnu::noinline]] void free(void* object, Release release = release_own) {
    Block block{static_cast<char*>(object), 0, nullptr, kOwn, Kept::Alive};
    if (const std::size_t found = live_index_.find(address_of(block.address))) {
      block = live_[found - 1];
      live_index_.set(address_of(live_.end()[-1].address), found - 1);
      live_index_.erase(address_of(block.address));
      live_.remove(live_[found - 1]);
    }
    block.release = release;
    if (!is_armed()) return release(block.address);
    if (object != nullptr) freed_.push(block);
  }

  /// Comes before a write to memory that the function has not made. The two ends may be in either order.
  void touch(void* one_end, void* other_end, long bytes) {
    if (!is_armed() || is_replaying_ || bytes <= 0) return;
    const auto [first, last] = std::minmax({address_of(one_end), address_of(other_end)});
    const std::size_t span = last + static_cast<std::size_t>(bytes) - first;
    // Each step of a loop writes the same rows again.
    if (span > 2 * kCacheLine) {
      if (spans_.find(first) > span) return;
      spans_.set(first, span);
    }
    save_originals(first, first + span);
  }

  void reset() noexcept override {
    if (has_been_armed_) disarm();
    for (const Block& block : live_)
      if (block.allocator == kOwn) release_own(block.address);
    live_.clear();
    live_index_.clear();
    pinned_.clear();
  }

  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() override { drop(spare_, nullptr); }

 private:
  friend class Snapshot;
  friend class Schedule;
  friend class Shares;

  struct Block {
    char* address;
    std::size_t size;
    Release release;  ///< Of one that has been freed.
    unsigned allocator;
    Kept kept;
  };

  /// Some of the bytes of one cache line.
  struct Line {
    /// Copies them from the line, or back to it. What has not changed may be in memory that cannot be written.
    /// Gives whether any differed.
    [[gnu::noinline]] bool copy(bool back) {
      if (mask == ~std::uint64_t{0} && std::memcmp(bytes, address, kCacheLine) == 0) return false;
      if (mask == ~std::uint64_t{0})
        return std::memcpy(back ? address : bytes, back ? bytes : address, kCacheLine) != nullptr;
      bool differed = false;
      for (std::uint64_t left = mask; left != 0; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        if (bytes[i] == address[i]) continue;
        (back ? address : bytes)[i] = (back ? bytes : address)[i];
        differed = true;
      }
      return differed;
    }

    char* address;
    std::uint64_t mask;
    char bytes[kCacheLine];
  };

  /// A member of a list that owns it: a loop that has checkpoints, or a checkpoint.
  struct Link {
    Link() = default;
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    virtual ~Link() = default;

    Link* earlier = nullptr;
  };

  [[gnu::noinline]] static void drop(Link*& last, const Link* kept) {
    while (last != kept) delete std::exchange(last, last->earlier);
  }

  static void release_own(char* object) { AlignedDelete()(object); }

  bool is_armed() const { return loops_ != nullptr; }

  [[gnu::noinline]] bool recycle(Block& block) {
    for (Block* freed = freed_.end(); freed != freed_.begin();) {
      --freed;
      // Of an object that is only kept alive there is no copy, so it must not be overwritten.
      if (freed->size != block.size || freed->allocator != block.allocator || freed->kept == Kept::Alive) continue;
      block.address = freed->address;
      freed_.remove(*freed);
      return true;
    }
    return false;
  }

  [[gnu::noinline]] char* add(const Block& block) {
    if (block.address == nullptr) return nullptr;
    // What it held may differ in a replay.
    if (is_armed()) std::memset(block.address, 0, block.size);
    live_index_.set(address_of(block.address), live_.size());
    return live_.push(block).address;
  }

  [[gnu::cold, gnu::noinline]] void grow_log() {
    if (is_replaying_) refuse_replay();
    const std::size_t more = log_.bytes() / 4 + kCacheLine;
    charge(more);
    log_.reserve(log_.bytes() + more);
    log_.append(nullptr, more);
  }

  /// Saves the bytes that have not been saved yet. They are as they were at every checkpoint so far.
  [[gnu::noinline]] void save_originals(std::uintptr_t begin, std::uintptr_t end) {
    for (std::uintptr_t start = begin - begin % kCacheLine; start < end; start += kCacheLine) {
      char* address = reinterpret_cast<char*>(start);  // NOLINT(*-int-to-ptr)
      const std::size_t found = originals_index_.find(start);
      if (found == 0) {
        charge(2 * sizeof(Line));
        originals_index_.set(start, originals_.size());
      }
      Line& line = found != 0 ? originals_[found - 1] : originals_.push({address, 0, {}});
      const std::uint64_t touched = ~std::uint64_t{0} << (begin > start ? begin - start : 0) &
                                    ~std::uint64_t{0} >> (end < start + kCacheLine ? start + kCacheLine - end : 0);
      const std::uint64_t known = std::exchange(line.mask, touched & ~line.mask);
      line.copy(/*back=*/false);
      line.mask |= known;
    }
  }

  void charge(std::size_t bytes) {
    workspace_.tape.charge(bytes);
    charged_ += bytes;
  }

  [[gnu::cold, gnu::noinline]] void disarm() noexcept {
    drop(loops_, nullptr);
    for (const Block& block : freed_) block.release(block.address);
    freed_.clear();
    originals_.release();
    originals_index_.clear();
    spans_.clear();
    log_.release();
    workspace_.tape.refund(std::exchange(charged_, 0));
    position_ = recorders_ = 0;
    is_replaying_ = has_been_armed_ = is_in_past_ = false;
  }

  Workspace& workspace_;
  Pile<Block> pinned_;
  Pile<Block> live_;
  AddressIndex live_index_;
  Pile<Block> freed_;  ///< By the program. They are really freed when no loop can be replayed.
  Pile<Line> originals_;
  AddressIndex originals_index_;
  AddressIndex spans_;  ///< The bytes that have been saved at once, from each address.
  BytePile log_;
  std::size_t position_ = 0;
  std::size_t charged_ = 0;
  std::size_t recorders_ = 0;  ///< The loops that have checkpoints and are in their first run.
  bool is_replaying_ = false;
  bool is_in_past_ = false;  ///< The program's memory is not as the forward sweep left it.
  bool has_been_armed_ = false;
  Link* loops_ = nullptr;  ///< The last to have taken its first checkpoint.
  Link* spare_ = nullptr;  ///< Snapshots whose memory is used again, and so costs no page faults.
  std::size_t spare_bytes_ = 0;
};

}  // namespace ebb::detail
