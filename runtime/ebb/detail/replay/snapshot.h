// All that a forward sweep has done up to one moment, but for its tape: the program's memory, and the homes of its
// adjoints. Going back to one makes every later allocation, of an object or of a shadow, come out as it did before.
#pragma once

#include <ebb/detail/replay/journal.h>

namespace ebb::detail {

class Snapshot {
 public:
  /// Roughly what one would take now.
  static std::size_t estimate(const Journal& journal) {
    std::size_t bytes = journal.workspace_.cells.capacity() * sizeof(Cell);
    for_each_state(journal, [&](const Journal::Block& block) { bytes += block.size + kCacheLine; });
    for (const auto& [address, original] : journal.originals_) bytes += original.size();
    return bytes;
  }

  [[gnu::cold, gnu::noinline]] explicit Snapshot(Sweep& sweep)
      : journal_(Journal::of(sweep)),
        heap_(journal_.heap_),
        position_(journal_.position_),
        shadows_(journal_.workspace_.shadows.state()),
        ranges_(journal_.workspace_.ranges),
        is_open_(sweep.is_open_) {
    for_each_state(journal_, [&](const Journal::Block& block) { pieces_.push_back(block); });
    for (const auto& [address, original] : journal_.originals_)
      if (std::memcmp(address, original.data(), original.size()) != 0)
        pieces_.push_back({address, original.size(), Journal::kOwn, Kept::State, nullptr});
    journal_.workspace_.cells.for_all(
        [&](std::uintptr_t address, const CellEntry& entry) { cells_.push_back({{}, address, entry}); });

    std::size_t bytes = 0;
    for (const Journal::Block& piece : pieces_) bytes += piece.size;
    take_buffer(bytes);
    char* copy = buffer_.first.get();
    for (const Journal::Block& piece : pieces_) copy = std::copy_n(piece.address, piece.size, copy);
    size_ = sizeof(Snapshot) + buffer_.second + cells_.capacity() * sizeof(Cell) +
            (pieces_.size() + 2 * heap_.live.size() + heap_.freed.size()) * kCacheLine;
    journal_.workspace_.tape.charge(size_);
  }

  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  [[gnu::cold, gnu::noinline]] ~Snapshot() {
    journal_.workspace_.tape.refund(size_);
    if (journal_.buffers_.size() < journal_.buffers_.capacity()) journal_.buffers_.push_back(std::move(buffer_));
  }

  std::size_t size() const { return size_; }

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

  /// For when a replay has come back to this moment. Passes the adjoints that those cells have gathered on to the cells
  /// that the replay has made for the same values.
  [[gnu::cold]] void give_cells_back() {
    for (Cell& cell : cells_) {
      if (cell.entry.cell != cell.storage) continue;
      const CellEntry* remade = journal_.workspace_.cells.find(cell.address);
      if (remade == nullptr || remade->cell == nullptr || remade->size != cell.entry.size) Journal::fail_replay();
      add_floating(remade->cell, cell.storage, remade->size);
      std::memset(cell.storage, 0, remade->size);
    }
  }

  [[gnu::cold, gnu::noinline]] void restore(Sweep& sweep) const {
    // What has not changed may be in memory that cannot be written.
    for (const auto& [address, original] : journal_.originals_)
      if (std::memcmp(address, original.data(), original.size()) != 0)
        std::memcpy(address, original.data(), original.size());
    const char* copy = buffer_.first.get();
    for (const Journal::Block& piece : pieces_)
      std::copy_n(std::exchange(copy, copy + piece.size), piece.size, piece.address);

    Workspace& workspace = journal_.workspace_;
    journal_.heap_ = heap_;
    journal_.position_ = position_;
    workspace.shadows.restore(shadows_);
    workspace.ranges = ranges_;
    sweep.is_open_ = is_open_;
    workspace.cells.clear();
    for (const Cell& cell : cells_) {
      workspace.cells.set(cell.address, cell.entry.cell, cell.entry.size);
      workspace.cells.find(cell.address)->holder = cell.entry.holder;
    }
  }

  /// Whether a replay has come back to this moment, as far as can be told.
  [[gnu::cold]] bool is_reached() const {
    const char* copy = buffer_.first.get();
    for (const Journal::Block& piece : pieces_) {
      if (piece.kept == Kept::Compared && !std::equal(copy, copy + piece.size, piece.address)) return false;
      copy += piece.size;
    }
    return journal_.position_ == position_ && journal_.heap_.live.size() == heap_.live.size() &&
           journal_.workspace_.shadows.state() == shadows_;
  }

 private:
  struct Cell {
    alignas(long double) char storage[2 * sizeof(long double)];
    std::uintptr_t address;
    CellEntry entry;
  };

  template <class Visit>
  static void for_each_state(const Journal& journal, Visit visit) {
    for (const Journal::Block& block : journal.pinned_) visit(block);
    for (const auto& [address, block] : journal.heap_.live)
      if (block.kept != Kept::Alive) visit(block);
  }

  // Memory that has been used before costs no page faults.
  void take_buffer(std::size_t bytes) {
    constexpr std::size_t kMostSpareBytes = std::size_t{1} << 25U;
    auto& spare = journal_.buffers_;
    if (!spare.empty() && spare.back().second == bytes) {
      buffer_ = std::move(spare.back());
      spare.pop_back();
      return;
    }
    spare = decltype(journal_.buffers_)();
    spare.reserve(std::min(kMostSpareBytes, journal_.workspace_.tape.budget() / 8) /
                  std::max(bytes, kMostSpareBytes / 512));
    buffer_ = {allocate_bytes(bytes), bytes};
  }

  Journal& journal_;
  Journal::Heap heap_;
  std::size_t position_;
  ShadowPool::State shadows_;
  Ranges ranges_;
  bool is_open_;
  std::vector<Journal::Block> pieces_;
  std::vector<Cell> cells_;
  std::pair<Bytes, std::size_t> buffer_;
  std::size_t size_ = 0;
};

}  // namespace ebb::detail
