// What lets part of a forward sweep run again: the same memory, at the same addresses, and no effect repeated.
//
// Generated code tells the journal of the objects that a loop uses, of each write to other memory, and of each
// operation that must happen only once. All of that is idle until a loop takes its first checkpoint.
#pragma once

#include <ebb/detail/sweep.h>

#include <map>
#include <vector>

namespace ebb::detail {

/// Explained, in the same order, in the tool's ir/ir.h.
enum class Kept : std::uint8_t { No, Alive, State, Compared };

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

  explicit Journal(Workspace& workspace) : workspace_(workspace) {}

  bool is_replaying() const { return is_replaying_; }

  /// Gives what the action gives, or gave the first time.
  template <class Action>
  auto once(Action action) -> std::decay_t<decltype(action())> {
    using Result = std::decay_t<decltype(action())>;
    if constexpr (std::is_void_v<Result>) {
      if (!is_replaying_) action();
    } else {
      if (is_replaying_) return read_as<Result>(next_in_log(sizeof(Result)));
      const Result result = action();
      if (recorders_ > 0) write_as(next_in_log(sizeof(Result)), result);
      return result;
    }
  }

  /// For an object that outlives the reverse sweep.
  char* keep(void* object, long bytes, Kept kept) {
    pinned_.push_back({static_cast<char*>(object), static_cast<std::size_t>(bytes), kOwn, kept, nullptr});
    return pinned_.back().address;
  }

  /// Between checkpoints, what has been freed is used again in an order that a replay repeats.
  template <class Allocate>
  char* allocate(long bytes, Kept kept, unsigned allocator, Allocate allocate) {
    Block block{nullptr, static_cast<std::size_t>(bytes), allocator, kept, nullptr};
    if (!recycle(block)) block.address = static_cast<char*>(once(allocate));
    return add(block);
  }

  char* allocate(long bytes, Kept kept) {
    return allocate(bytes, kept, kOwn, [=] { return allocate_bytes(static_cast<std::size_t>(bytes)).release(); });
  }

  [[gnu::noinline]] void free(void* object, Release release = release_own) {
    Block block{static_cast<char*>(object), 0, kOwn, Kept::Alive, nullptr};
    if (const auto found = heap_.live.find(block.address); found != heap_.live.end()) {
      block = found->second;
      heap_.live.erase(found);
    }
    block.release = release;
    if (!is_armed()) return release(block.address);
    if (object != nullptr) heap_.freed.push_back(block);
  }

  /// Comes before a write to memory that the function has not made. The two ends may be in either order.
  void touch(void* one_end, void* other_end, long bytes) {
    if (!is_armed() || is_replaying_ || bytes <= 0) return;
    const auto [first, last] = std::minmax({static_cast<char*>(one_end), static_cast<char*>(other_end)});
    if (first < known_.begin || last + bytes > known_.end) borrow(first, last + bytes);
  }

  [[gnu::cold]] void reset() noexcept override {
    loops_.clear();
    if (has_been_armed_) disarm();
    for (const auto& [address, block] : heap_.live)
      if (block.allocator == kOwn) release_own(address);
    heap_.live.clear();
    pinned_.clear();
  }

 private:
  friend class Snapshot;
  friend class Schedule;

  struct Block {
    char* address;
    std::size_t size;
    unsigned allocator;
    Kept kept;
    Release release;  ///< Of one that has been freed.
  };

  struct Heap {
    std::map<char*, Block> live;
    std::vector<Block> freed;  ///< By the program. They are really freed when no loop can be replayed.
  };

  /// A loop that has checkpoints.
  struct Loop {
    Loop() = default;
    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    virtual ~Loop() = default;
  };

  static void release_own(char* object) { AlignedDelete()(object); }

  bool is_armed() const { return !loops_.empty(); }

  [[gnu::noinline]] bool recycle(Block& block) {
    for (std::size_t i = heap_.freed.size(); i-- > 0;) {
      Block& freed = heap_.freed[i];
      // Of an object that is only kept alive there is no copy, so it must not be overwritten.
      if (freed.size != block.size || freed.allocator != block.allocator || freed.kept == Kept::Alive) continue;
      block.address = std::exchange(freed, heap_.freed.back()).address;
      heap_.freed.pop_back();
      return true;
    }
    return false;
  }

  [[gnu::noinline]] char* add(const Block& block) {
    if (block.address == nullptr) return nullptr;
    // What it held may differ in a replay.
    if (is_armed()) std::memset(block.address, 0, block.size);
    heap_.live[block.address] = block;
    return block.address;
  }

  char* next_in_log(std::size_t bytes) {
    if (position_ + bytes > log_.size()) grow_log();
    return log_.data() + std::exchange(position_, position_ + bytes);
  }

  [[gnu::cold, gnu::noinline]] void grow_log() {
    if (is_replaying_) fail_replay();
    const std::size_t more = log_.size() / 4 + kCacheLine;
    charge(more);
    log_.reserve(log_.size() + more);
    log_.resize(log_.size() + more);
  }

  /// Saves the bytes that have not been saved yet. They are as they were at every checkpoint so far.
  [[gnu::noinline]] void borrow(char* begin, char* end) {
    auto next = originals_.upper_bound(begin);
    if (next != originals_.begin() && std::prev(next)->first + std::prev(next)->second.size() >= begin) --next;
    const auto run = next != originals_.end() && next->first <= begin ? next : originals_.try_emplace(next, begin);
    for (char* reached = nullptr; (reached = run->first + run->second.size()) < end;) {
      next = std::next(run);
      const bool adjoins = next != originals_.end() && next->first == reached;
      if (adjoins) {
        run->second.insert(run->second.end(), next->second.begin(), next->second.end());
        originals_.erase(next);
      } else {
        char* stop = next != originals_.end() ? std::min(next->first, end) : end;
        charge(static_cast<std::size_t>(stop - reached));
        run->second.insert(run->second.end(), reached, stop);
      }
    }
    known_ = {run->first, run->first + run->second.size()};
  }

  void charge(std::size_t bytes) {
    workspace_.tape.charge(bytes);
    charged_ += bytes;
  }

  [[gnu::cold, gnu::noinline]] void disarm() noexcept {
    for (const Block& block : heap_.freed) block.release(block.address);
    heap_.freed.clear();
    originals_.clear();
    log_ = std::vector<char>();
    workspace_.tape.refund(std::exchange(charged_, 0));
    known_ = {};
    position_ = recorders_ = 0;
    is_replaying_ = has_been_armed_ = is_in_past_ = false;
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail_replay() {
    throw std::logic_error(
        "ebb: a loop gave other results when it was run again from a checkpoint. Something that Ebb cannot see has "
        "changed what the loop reads; give the function a copy of that, or raise the budget with ebb::set_tape_budget");
  }

  Workspace& workspace_;
  std::vector<Block> pinned_;
  Heap heap_;
  std::map<char*, std::vector<char>> originals_;
  Room known_;  ///< The run of originals that was last touched.
  std::vector<char> log_;
  std::size_t position_ = 0;
  std::size_t charged_ = 0;
  std::size_t recorders_ = 0;  ///< The loops that have checkpoints and are in their first run.
  bool is_replaying_ = false;
  bool is_in_past_ = false;  ///< The program's memory is not as the forward sweep left it.
  bool has_been_armed_ = false;
  /// The buffers of snapshots that have been dropped, and their sizes.
  std::vector<std::pair<Bytes, std::size_t>> buffers_;
  std::vector<std::unique_ptr<Loop>> loops_;  ///< In the order of their first checkpoints.
};

}  // namespace ebb::detail
