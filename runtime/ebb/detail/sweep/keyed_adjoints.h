// The third layer of a Sweep: the adjoint of a value at any address. Where the object has no buffer, that is a cell.
#pragma once

#include <ebb/detail/sweep/accesses.h>
#include <ebb/detail/sweep/shadow_buffers.h>

#include <limits>
#include <tuple>

namespace ebb::detail {

class KeyedAdjoints : public ShadowBuffers {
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

  /// As adjoint_of(), but a constant has an adjoint that nothing reads, or a tangent that is zero.
  template <class T>
  char* cell_to_read(const void* address) {
    char* shadow = active_adjoint(address_of(address), sizeof(T));
    static const T kZero = 0;
    if (shadow != nullptr) return shadow;
    return reinterpret_cast<char*>(is_forward() ? const_cast<T*>(&kZero) : &unread<T>());
  }

  /// The adjoint of the value that has just been stored at the address.
  template <class T>
  char* cell_to_write(void* address) {
    char* shadow = find(address);
    if (shadow != nullptr) return shadow;
    // Nothing needs an old tangent, so its cell is used again.
    const CellEntry* old = is_forward() ? workspace_->cells.find(address_of(address)) : nullptr;
    if (old == nullptr || old->size != sizeof(T) || old->phase != address_of(address) % Cells::kGranule)
      return new_cell(address_of(address), address, sizeof(T));
    std::memcpy(old->cell + sizeof(T), address, sizeof(T));
    return old->cell;
  }

  /// Ends the cells in these bytes. Gives their buffer, if they have one, for the caller to clear.
  char* erase_cells(void* to, long bytes) {
    if (static_cast<std::size_t>(bytes) > ranges().find(address_of(to)).end - address_of(to)) refuse_count("");
    char* shadow = find(to);
    workspace_->cells.erase(address_of(to), address_of(to) + static_cast<std::size_t>(bytes));
    return shadow;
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

 private:
  template <class T>
  T& unread() {
    return std::get<T>(unread_);
  }

  // Code that is simply called may have put a constant in the value's place.
  static bool holds(std::uintptr_t address, const CellEntry& entry) {
    constexpr std::size_t kLongDoubleBytes = std::numeric_limits<long double>::digits == 64 ? 10 : sizeof(long double);
    const auto* value = reinterpret_cast<const void*>(address);  // NOLINT(*-int-to-ptr)
    // With a constant size, each comparison is an instruction or two.
    if (entry.size == sizeof(double)) return std::memcmp(value, entry.cell + sizeof(double), sizeof(double)) == 0;
    if (entry.size == sizeof(float)) return std::memcmp(value, entry.cell + sizeof(float), sizeof(float)) == 0;
    return std::memcmp(value, entry.cell + entry.size, kLongDoubleBytes) == 0;
  }

  char* active_adjoint(std::uintptr_t address, std::size_t size) {
    if (char* shadow = ranges().find(address).shadow_at(address)) return shadow;
    const CellEntry* entry = workspace_->cells.find(address);
    if (entry == nullptr || entry->cell == nullptr) return nullptr;
    const bool is_same = entry->size == size && entry->phase == address % Cells::kGranule;
    if (!is_same && entry->size <= size && holds(address - address % Cells::kGranule + entry->phase, *entry))
      throw InvalidArgument("ebb: the function reads an active value as one of another floating type");
    return is_same && holds(address, *entry) ? entry->cell : nullptr;
  }

  [[gnu::always_inline]] char* new_cell(std::uintptr_t address, const void* value, std::size_t size) {
    char* cell =
        size > sizeof(double) ? allocate(static_cast<long>(2 * size), size) : allocate(static_cast<long>(2 * size));
    std::memset(cell, 0, size);
    std::memcpy(cell + size, value, size);
    workspace_->cells.set(address, cell, size);
    return cell;
  }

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

  std::tuple<float, double, long double> unread_;
};

}  // namespace ebb::detail
