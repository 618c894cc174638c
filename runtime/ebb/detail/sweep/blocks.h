// Dense shadows for outside memory: what the function has not made, and the caller has given no shadow.
//
// Nothing says where such an object begins or ends. So a block is made for the bytes that a loop nest is about to
// write, or for a granule round a single store. Blocks that one nest needs as a whole are united, and the reverse sweep
// parts them again. Bytes that have no block have never been written, and so hold constants.
#pragma once

#include <ebb/detail/sweep/sweep.h>

#include <vector>

namespace ebb::detail {

class Blocks final : public Workspace::Home {
 public:
  [[gnu::always_inline]] static Blocks& of(Sweep& sweep) {
    Workspace& workspace = sweep.workspace();
    if (!workspace.blocks) make(workspace);
    auto& self = static_cast<Blocks&>(*workspace.blocks);
    self.sweep_ = &sweep;
    return self;
  }

  explicit Blocks(const Ranges& ranges) : ranges_(ranges) {}

  // ---- One value. These never move a shadow. ----

  /// A constant has an adjoint that nothing reads, or a tangent that is zero.
  template <class T>
  [[gnu::always_inline]] char* to_read(const void* value) {
    char* shadow = stretch_at(address_of(value)).shadow_of(address_of(value), sizeof(T));
    return shadow != nullptr ? shadow : of_constants_[sweep_->is_forward() ? 1 : 0] + sizeof(T);
  }

  template <class T>
  [[gnu::always_inline]] char* to_write(const void* value) {
    char* shadow = stretch_at(address_of(value)).shadow_of(address_of(value), sizeof(T));
    return shadow != nullptr ? shadow : add_granule(address_of(value), sizeof(T));
  }

  /// Comes before constants are written over the bytes.
  [[gnu::noinline]] void overwrite(const void* first, long bytes) {
    const std::uintptr_t end = address_of(first) + static_cast<std::size_t>(bytes);
    for (std::uintptr_t at = address_of(first); at < end;) {
      const Stretch& stretch = stretch_at(at);
      const std::size_t count = std::min(end - at, stretch.size - (at - stretch.begin));
      if (char* shadow = stretch.shadow_of(at, count)) clear(shadow, count);
      at += count;
    }
  }

  // ---- Windows: the bytes from `begin` to `end`, counted from a root ----

  enum class Need : std::uint8_t {
    Write,
    Read,   ///< Comes after each Write of the same nest.
    Probe,  ///< As Read, but nothing may be moved.
  };

  /// Gives whether the bytes now have one shadow, or need none. It may move shadows that have been handed out, and note
  /// a step for that. The nest will make about that many `visits` to them.
  [[gnu::noinline]] bool cover(const void* root, long begin, long end, double visits, Need need) {
    if (end <= begin) return true;
    const Addresses wanted = between(root, begin, end);
    const std::size_t bytes = wanted.end - wanted.begin;
    if (wanted.end < wanted.begin || ~wanted.end < bytes + kGranule) return false;
    const Stretch& stretch = stretch_at(wanted.begin);
    if (stretch.shadow_of(wanted.begin, bytes) != nullptr) return true;
    if (stretch.holds(wanted.begin, bytes) && need != Need::Write) return sink().reserve(bytes);
    const Range& range = sweep_->ranges().find(wanted.begin);
    if (need == Need::Probe || range.shadow != nullptr || wanted.end > range.end || !is_worth(bytes, visits))
      return false;
    unite(wanted);
    return true;
  }

  /// The shadow of the root, for bytes that are covered. It serves until the next call of cover().
  [[gnu::noinline]] char* window(const void* root, long begin, long end) {
    const Addresses wanted = between(root, begin, std::max(begin, end));
    const char* shadow = stretch_at(wanted.begin).shadow_of(wanted.begin, wanted.end - wanted.begin);
    const std::uintptr_t first = address_of(shadow != nullptr ? shadow : sink().data());
    return reinterpret_cast<char*>(first - static_cast<std::uintptr_t>(begin));  // NOLINT(*-int-to-ptr)
  }

  /// Ends a forward sweep that may be reversed more than once. Each reverse sweep then starts from zeros.
  [[gnu::noinline]] void clear_before_reverse() {
    for (const auto& [end, block] : blocks_) clear(block.at(block.used.begin), block.size());
  }

  // ---- As a Home ----

  void save(BytePile& saved) const override {
    saved.append(&done_, sizeof done_);
    for (const auto& [end, block] : blocks_) saved.append(&block, sizeof block);
  }

  void restore(const BytePile& saved) override {
    blocks_.clear();
    ++changes_;
    done_ = saved.bytes() > 0 ? read_as<std::size_t>(saved.data()) : 0;
    for (std::size_t at = sizeof done_; at < saved.bytes(); at += sizeof(Block)) add(read_as<Block>(saved.data() + at));
  }

  std::size_t capacity() const override { return memory_.capacity() + sinks_[0].size + sinks_[1].size; }

  void reset() noexcept override {
    blocks_.clear();
    history_.clear();
    done_ = 0;
    memory_.clear();
    for (Sink& sink : sinks_) sink.keep_last();
  }

 private:
  static constexpr std::size_t kGranule = 1024;
  /// No aligned value lies across the edge of a block.
  static constexpr std::size_t kEdge = 16;

  struct Block {
    char* at(std::uintptr_t address) const { return buffer + (address - room.begin); }
    std::size_t size() const { return used.end - used.begin; }

    Addresses used;
    Addresses room;  ///< That it can grow into, where it is.
    char* buffer;
  };

  /// Addresses whose shadows are adjacent, or that have none.
  struct Stretch {
    bool holds(std::uintptr_t address, std::size_t bytes) const { return bytes <= size - (address - begin); }
    char* shadow_of(std::uintptr_t address, std::size_t bytes) const {
      return shadow != nullptr && holds(address, bytes) ? shadow + (address - begin) : nullptr;
    }

    std::uintptr_t begin;
    std::size_t size;
    char* shadow;
    std::size_t changes;  ///< When it was found.
  };

  /// The making or growing of a block. A replay finds its buffer here, with the adjoints of later steps in it.
  struct Event {
    std::uintptr_t begin;
    char* buffer;
    std::size_t total;  ///< The bytes that blocks have had, up to and with this one.
  };

  /// Stands for the shadows of constants. Its pages cost nothing until they are used.
  struct Sink {
    struct Free {
      void operator()(char* memory) const { std::free(memory); }
    };

    bool reserve(std::size_t bytes) {
      if (bytes <= size) return true;
      bytes = std::max(bytes, 2 * size);
      std::unique_ptr<char, Free> larger(static_cast<char*>(std::calloc(bytes, 1)));
      if (!larger) return false;
      all.push_back(std::move(larger));
      size = bytes;
      return true;
    }
    char* data() const { return all.empty() ? nullptr : all.back().get(); }
    void keep_last() {
      if (all.size() > 1) all.erase(all.begin(), all.end() - 1);
    }

    std::vector<std::unique_ptr<char, Free>> all;  ///< The tape may point into any of them.
    std::size_t size = 0;
  };

  [[gnu::noinline]] static void make(Workspace& workspace) {
    workspace.blocks = std::make_unique<Blocks>(workspace.ranges);
  }

  static Addresses between(const void* root, long begin, long end) {
    return {address_of(root) + static_cast<std::uintptr_t>(begin), address_of(root) + static_cast<std::uintptr_t>(end)};
  }

  static Addresses rounded_out(Addresses bytes, std::size_t unit) {
    return {bytes.begin / unit * unit, (bytes.end + unit - 1) / unit * unit};
  }

  Sink& sink() { return sinks_[sweep_->is_forward() ? 1 : 0]; }
  std::size_t total() const { return done_ > 0 ? history_[done_ - 1].total : 0; }

  // A few visits to a large array are better served by granules, until those have cost as much.
  bool is_worth(std::size_t bytes, double visits) const {
    return static_cast<double>(bytes) <= (64 + visits) * kGranule + 4 * static_cast<double>(total());
  }

  void clear(char* shadow, std::size_t bytes) {
    const auto zero = [=] { std::memset(shadow, 0, bytes); };
    sweep_->is_forward() ? zero() : sweep_->note(zero);
  }

  void add(const Block& block) {
    blocks_.emplace(block.used.end, block);
    ++changes_;
  }

  [[gnu::always_inline]] const Stretch& stretch_at(std::uintptr_t address) {
    Stretch& known = recent_[address / kGranule % recent_.size()];
    if (address - known.begin >= known.size || known.changes != changes_ + ranges_.changes()) search(address, known);
    return known;
  }

  /// The block that holds the address; or, with no buffer, the gap between blocks that does.
  Block block_at(std::uintptr_t address) const {
    const auto next = blocks_.upper_bound(address);
    if (next != blocks_.end() && next->second.used.begin <= address) return next->second;
    return {{next != blocks_.begin() ? std::prev(next)->first : 0,
             next != blocks_.end() ? next->second.used.begin : UINTPTR_MAX},
            {},
            nullptr};
  }

  // What has a buffer of its own hides any block.
  [[gnu::noinline]] void search(std::uintptr_t address, Stretch& found) {
    Range range = sweep_->ranges().find(address);
    if (range.shadow == nullptr) {
      const Block block = block_at(address);
      range.begin = std::max(range.begin, block.used.begin);
      range.end = std::min(range.end, block.used.end);
      if (block.buffer != nullptr) range.shadow = block.at(range.begin);
    }
    found = {range.begin, range.end - range.begin, range.shadow, changes_ + ranges_.changes()};
  }

  /// Gives the block a buffer, unless it has one. Gives false in a replay, which must leave the contents alone.
  bool place(Block& block, std::size_t added) {
    const bool is_new = done_ == history_.size();
    if (is_new) {
      char* buffer = block.buffer != nullptr ? block.buffer : memory_.allocate(block.room.end - block.room.begin);
      history_.push({block.used.begin, buffer, total() + added});
    }
    const Event& event = history_[done_++];
    if (event.begin != block.used.begin || event.total != (done_ > 1 ? history_[done_ - 2].total : 0) + added)
      refuse_replay();
    block.buffer = event.buffer;
    return is_new;
  }

  [[gnu::noinline]] char* add_granule(std::uintptr_t address, std::size_t bytes) {
    const Block gap = block_at(address);
    const Addresses granule = rounded_out({address, address + 1}, kGranule);
    Block block{{std::max(granule.begin, gap.used.begin), std::min(granule.end, gap.used.end)}, granule, nullptr};
    if (gap.buffer != nullptr || address + bytes > block.used.end || stretch_at(address).shadow != nullptr)
      throw InvalidArgument("ebb: the function stores a value that is not aligned, or only partly within a region");
    if (place(block, block.size())) std::memset(block.at(block.used.begin), 0, block.size());
    add(block);
    return block.at(address);
  }

  // The largest of the old blocks stays where it is, if it has room. Each new one has room to double.
  void unite(Addresses wanted) {
    Block whole{rounded_out(wanted, kEdge), {}, nullptr};
    const auto first = blocks_.upper_bound(whole.used.begin);
    auto last = first;
    Block largest{};
    for (; last != blocks_.end() && last->second.used.begin < whole.used.end; ++last) {
      const Block& old = last->second;
      whole.used = {std::min(whole.used.begin, old.used.begin), std::max(whole.used.end, old.used.end)};
      if (old.size() > largest.size()) largest = old;
    }
    Addresses kept{whole.used.begin, whole.used.begin};
    if (largest.room.begin <= whole.used.begin && whole.used.end <= largest.room.end) {
      whole = {whole.used, largest.room, largest.buffer};
      kept = largest.used;
    } else {
      const std::size_t spare = std::min(whole.size() / 2, whole.used.begin);
      whole.room = rounded_out({whole.used.begin - spare, whole.used.end + spare}, kCacheLine);
    }

    const bool is_new = place(whole, whole.size() - largest.size());
    if (is_new) {
      std::memset(whole.at(whole.used.begin), 0, kept.begin - whole.used.begin);
      std::memset(whole.at(kept.end), 0, whole.used.end - kept.end);
    }
    for (auto old = first; old != last; ++old) {
      char* from = old->second.at(old->second.used.begin);
      char* to = whole.at(old->second.used.begin);
      const std::size_t bytes = old->second.size();
      if (from == to) continue;
      // In reverse mode too, as a fused loop may have left adjoints there.
      if (is_new) std::memcpy(to, from, bytes);
      if (!sweep_->is_forward()) sweep_->note([=] { std::memcpy(from, to, bytes); });
    }
    blocks_.erase(first, last);
    add(whole);
  }

  const Ranges& ranges_;
  Sweep* sweep_ = nullptr;
  std::map<std::uintptr_t, Block> blocks_;  ///< By their ends.
  std::size_t changes_ = 0;
  Pile<Event> history_;
  std::size_t done_ = 0;  ///< Of the events. Less than all of them only during a replay.
  Arena memory_;
  // For each flow. A constant of each size has a place of its own.
  Sink sinks_[2];
  alignas(long double) char of_constants_[2][2 * sizeof(long double)] = {};
  std::array<Stretch, 512> recent_{};
};

}  // namespace ebb::detail
