// The third layer of a Sweep: the adjoints of values at any address, and what copies of memory do to them.
#pragma once

#include <ebb/detail/sweep/cell_lookup.h>
#include <ebb/detail/sweep/shadow_buffers.h>

namespace ebb::detail {

class KeyedAdjoints : public ShadowBuffers, public CellLookup<KeyedAdjoints> {
 public:
  void require_constant_globals() {
    if (workspace_ != nullptr && !workspace_->cells.empty())
      throw InvalidArgument(
          "ebb: a global may hold an active value, and a function of another file passes globals to "
          "one that is not differentiable");
  }

  /// The adjoint of the value at the address. Null for a constant.
  char* adjoint_of(const void* address, std::size_t size) { return active_adjoint(address_of(address), size); }

  /// Whether any of the bytes has a shadow or a cell.
  bool may_be_active(const void* first, std::size_t bytes) {
    bool found = ranges().find(address_of(first)).shadow != nullptr;
    workspace_->cells.for_each(address_of(first), address_of(first) + bytes,
                               [&](std::uintptr_t at, const CellEntry& entry) { found = found || holds(at, entry); });
    return found;
  }

  // Each of these comes before the operation on the program's memory, and gives a record for transpose_record() or
  // push().

  char* clear(void* to, long bytes) {
    Transfer* record = new_transfer(0);
    overwrite(*record, to, static_cast<std::size_t>(bytes));
    return reinterpret_cast<char*>(record);
  }

  template <class T>
  char* copy_cells(void* to, void* from, long bytes, Run run) {
    const auto size = static_cast<std::size_t>(bytes);
    Transfer* record = new_transfer((size / run.stride + 1) * run.count);
    for_each_offset<T>(size, run, false, [&](std::size_t offset) { note_move(*record, to, from, offset, sizeof(T)); });
    return complete(*record, to, from);
  }

  char* copy_bytes(void* to, void* from, long bytes) {
    const auto size = static_cast<std::size_t>(bytes);
    const std::uintptr_t source = address_of(from);
    const Range range = ranges().find(source);
    if (range.shadow != nullptr && range.element == 0 && size > 0)
      throw InvalidArgument(
          "ebb: the function copies an active object as raw bytes; copy it through a pointer to its own type");
    Transfer* record = new_transfer(size / Cells::kGranule + 1);
    const auto note = [&](std::size_t offset, std::size_t element) {
      if (offset + element > size)
        throw InvalidArgument("ebb: the function copies some of the bytes of an active value");
      note_move(*record, to, from, offset, element);
    };
    if (range.shadow != nullptr)
      for (std::size_t offset = 0; offset < size; offset += range.element) note(offset, range.element);
    else
      workspace_->cells.for_each(source, source + size, [&](std::uintptr_t at, const CellEntry& entry) {
        if (holds(at, entry)) note(at - source, entry.size);
      });
    overwrite(*record, to, size);
    return complete(*record, to, from);
  }

 protected:
  explicit KeyedAdjoints(Flow flow) noexcept : ShadowBuffers(flow) {}
  [[gnu::always_inline]] ~KeyedAdjoints() = default;

  Unread& unread() { return unread_; }

 private:
  friend CellLookup;

  const Range& range_at(std::uintptr_t address) { return ranges().find(address); }
  Cells& cells() { return workspace_->cells; }

  Transfer* new_transfer(std::size_t most_moves) {
    auto* record =
        ::new (allocate(static_cast<long>(sizeof(Transfer) + most_moves * sizeof(Transfer::Move)), alignof(Transfer)))
            Transfer;
    record->transpose = Transfer::run;
    return record;
  }

  // Until complete(), a move's target is its primal address: all sources are looked up first, as the two may overlap.
  void note_move(Transfer& record, void* to, void* from, std::size_t offset, std::size_t size) {
    ::new (record.moves() + record.count++)
        Transfer::Move{0, static_cast<char*>(to) + offset, active_adjoint(address_of(from) + offset, size), size};
  }

  void overwrite(Transfer& record, void* to, std::size_t bytes) {
    record.overwritten = erase_cells(to, static_cast<long>(bytes));
    record.bytes = bytes;
  }

  char* complete(Transfer& record, void* to, void* from) {
    const std::size_t noted = std::exchange(record.count, 0);
    for (std::size_t i = 0; i < noted; ++i) {
      Transfer::Move move = record.moves()[i];
      char* const target = move.to;
      move.to = find(target);
      if (move.to == nullptr && move.from == nullptr)
        workspace_->cells.erase(address_of(target), address_of(target) + move.size);
      else if (move.to == nullptr)
        move.to = new_cell(address_of(target), static_cast<char*>(from) + (target - static_cast<char*>(to)), move.size);
      if (move.to != nullptr) record.moves()[record.count++] = move;
    }
    return reinterpret_cast<char*>(&record);
  }

  Unread unread_;
};

}  // namespace ebb::detail
