// All that a forward sweep has done up to one step of a loop, but for its tape: the program's memory, and the homes of
// its adjoints. Going back to one makes every later allocation, of an object or of a shadow, come out as it did before.
#pragma once

#include <ebb/detail/replay/steps.h>

namespace ebb::detail {

class Snapshot final : public Journal::Link {
 public:
  /// Roughly what one would take now.
  [[gnu::cold, gnu::noinline]] static std::size_t estimate(const Journal& journal) {
    return state_bytes(journal) + journal.live_.bytes() + journal.originals_.bytes() +
           journal.workspace_.cells.capacity() * sizeof(Cell);
  }

  /// Puts a new one in front of the list.
  [[gnu::cold, gnu::noinline]] static Snapshot& take(Steps& steps, Link*& list) {
    Journal& journal = Journal::of(steps.sweep_);
    auto* snapshot = journal.spare_ != nullptr ? static_cast<Snapshot*>(journal.spare_) : new Snapshot(journal);
    journal.spare_ = std::exchange(snapshot->earlier, list);
    journal.spare_bytes_ -= std::exchange(snapshot->size_, 0);
    list = snapshot;
    snapshot->fill(steps);
    return *snapshot;
  }

  /// Takes the first out of the list.
  [[gnu::cold, gnu::noinline]] static void give_back(Link*& list) {
    constexpr std::size_t kMostSpareBytes = std::size_t{1} << 25U;
    auto* snapshot = static_cast<Snapshot*>(std::exchange(list, list->earlier));
    Journal& journal = snapshot->journal_;
    journal.workspace_.tape.refund(snapshot->size_);
    if (journal.spare_bytes_ + snapshot->size_ > std::min(kMostSpareBytes, journal.workspace_.tape.budget() / 8)) {
      delete snapshot;
      return;
    }
    journal.spare_bytes_ += snapshot->size_;
    snapshot->earlier = std::exchange(journal.spare_, snapshot);
  }

  std::size_t size() const { return size_; }
  long position() const { return position_; }

  /// Takes over the cells that are about to go: those on the tape since the mark, and those of snapshots whose `holder`
  /// was at least this one.
  [[gnu::cold]] void hold_cells(const char* mark, std::uint32_t holder) {
    for (Cell& cell : cells_) {
      CellEntry& entry = cell.entry;
      if (entry.holder != 0 ? entry.holder < holder : !journal_.workspace_.tape.is_after(entry.cell, mark)) continue;
      std::memcpy(cell.storage + entry.size, entry.cell + entry.size, entry.size);
      entry.cell = cell.storage;
      entry.holder = holder;
      *journal_.workspace_.cells.find(cell.address) = entry;
    }
  }

  /// For when a replay has come back to this step. Passes the adjoints that those cells have gathered on to the cells
  /// that the replay has made for the same values.
  [[gnu::cold]] void give_cells_back() {
    for (Cell& cell : cells_) {
      if (cell.entry.cell != cell.storage) continue;
      const CellEntry* remade = journal_.workspace_.cells.find(cell.address);
      if (remade == nullptr || remade->cell == nullptr || remade->size != cell.entry.size) refuse_replay();
      add_floating(remade->cell, cell.storage, remade->size);
      std::memset(cell.storage, 0, remade->size);
    }
  }

  [[gnu::cold, gnu::noinline]] void restore(Steps& steps) const {
    for (Journal::Line& line : journal_.originals_) line.copy(/*back=*/true);
    for (Journal::Line& line : lines_) line.copy(/*back=*/true);
    const char* copy = contents_.data();
    for (const Journal::Block& block : states_)
      std::memcpy(block.address, std::exchange(copy, copy + block.size), block.size);
    journal_.live_.assign(live_);
    journal_.freed_.assign(freed_);
    journal_.live_index_.clear();
    for (const Journal::Block& block : live_)
      journal_.live_index_.set(address_of(block.address), static_cast<std::size_t>(&block - live_.begin()));
    journal_.position_ = logged_;
    std::copy(carried_.begin(), carried_.end(), steps.closure_->first);
    steps.position_ = position_;
    restore_homes(steps.sweep_);
  }

  /// Whether a replay has come back to this step, as far as can be told.
  [[gnu::cold]] bool is_reached(const Steps& steps) const {
    bool is_same = steps.position_ == position_ && journal_.position_ == logged_ &&
                   journal_.live_.size() == live_.size() && journal_.workspace_.shadows.made() == shadows_made_;
    const char* copy = contents_.data();
    for (const Journal::Block& block : states_) {
      is_same = is_same && (block.kept != Kept::Compared || std::memcmp(copy, block.address, block.size) == 0);
      copy += block.size;
    }
    const Steps::Value* now = steps.closure_->first;
    for (const Steps::Value& then : carried_) is_same &= std::memcmp(then.bytes, now++->bytes, then.significant) == 0;
    return is_same;
  }

  unsigned level = 0;  ///< For the schedule.

 private:
  struct Cell {
    alignas(long double) char storage[2 * sizeof(long double)];
    std::uintptr_t address;
    CellEntry entry;
  };

  explicit Snapshot(Journal& journal) : journal_(journal) {}

  [[gnu::cold, gnu::noinline]] static std::size_t state_bytes(const Journal& journal) {
    std::size_t bytes = 0;
    for (const auto* blocks : {&journal.pinned_, &journal.live_})
      for (const Journal::Block& block : *blocks) bytes += block.kept != Kept::Alive ? block.size : 0;
    return bytes;
  }

  void fill(const Steps& steps) {
    const std::initializer_list<BytePile*> piles{&states_,  &contents_,     &lines_,  &live_,  &freed_,
                                                 &carried_, &free_shadows_, &ranges_, &cells_, &blocks_};
    for (BytePile* pile : piles) pile->shrink_to(0);
    contents_.reserve(state_bytes(journal_));
    for (const auto* blocks : {&journal_.pinned_, &journal_.live_})
      for (const Journal::Block& block : *blocks)
        if (block.kept != Kept::Alive && block.size > 0) contents_.append(states_.push(block).address, block.size);
    for (Journal::Line line : journal_.originals_)
      if (line.copy(/*back=*/false)) lines_.push(line);
    live_.assign(journal_.live_);
    freed_.assign(journal_.freed_);
    logged_ = journal_.position_;
    carried_.append(steps.closure_->first, steps.closure_->count * sizeof(Steps::Value));
    position_ = steps.position_;
    level = 0;

    Workspace& workspace = journal_.workspace_;
    shadows_made_ = workspace.shadows.made();
    workspace.shadows.for_each_free([&](char* buffer) { free_shadows_.push(buffer); });
    is_open_ = steps.sweep_.is_open_;
    ranges_.assign(workspace.ranges.arguments());
    arguments_ = ranges_.size();
    for (const auto& object : workspace.ranges.objects()) ranges_.push(object.second);
    workspace.cells.for_all([&](std::uintptr_t address, const CellEntry& entry) { cells_.push({{}, address, entry}); });
    if (workspace.blocks) workspace.blocks->save(blocks_);

    std::size_t size = sizeof(Snapshot);
    for (const BytePile* pile : piles) size += pile->capacity();
    workspace.tape.charge(size);
    size_ = size;
  }

  void restore_homes(Sweep& sweep) const {
    Workspace& workspace = journal_.workspace_;
    workspace.shadows.go_back(shadows_made_);
    for (std::size_t i = free_shadows_.size(); i-- > 0;) workspace.shadows.release(free_shadows_[i]);
    sweep.is_open_ = is_open_;
    workspace.ranges.clear();
    for (const Range& range : ranges_)
      &range < ranges_.begin() + arguments_ ? workspace.ranges.add_argument(range) : workspace.ranges.add(range);
    if (workspace.blocks) workspace.blocks->restore(blocks_);
    workspace.cells.clear();
    for (const Cell& cell : cells_) {
      workspace.cells.set(cell.address, cell.entry.cell, cell.entry.size);
      workspace.cells.find(cell.address)->holder = cell.entry.holder;
    }
  }

  Journal& journal_;
  std::size_t size_ = 0;

  Pile<Journal::Block> states_;
  BytePile contents_;
  Pile<Journal::Line> lines_;  ///< Those that differ from their originals.
  Pile<Journal::Block> live_;
  Pile<Journal::Block> freed_;
  std::size_t logged_ = 0;
  Pile<Steps::Value> carried_;
  long position_ = 0;

  std::size_t shadows_made_ = 0;
  Pile<char*> free_shadows_;
  bool is_open_ = false;
  Pile<Range> ranges_;  ///< The arguments', and then the objects'.
  std::size_t arguments_ = 0;
  Pile<Cell> cells_;
  BytePile blocks_;
};

}  // namespace ebb::detail
