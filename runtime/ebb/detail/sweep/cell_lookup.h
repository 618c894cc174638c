// Finds the adjoint of a value at any address. Where the object has no buffer, that is a cell.
#pragma once

#include <ebb/detail/sweep/accesses.h>
#include <ebb/detail/sweep/cells.h>

#include <limits>
#include <tuple>

namespace ebb::detail {

/// What is added to the adjoints of constants.
using Unread = std::tuple<float, double, long double>;

/// The owner is a sweep, or stands for one in a thread.
template <class Owner>
class CellLookup {
 public:
  /// A constant has an adjoint that nothing reads, or a tangent that is zero.
  template <class T>
  char* cell_to_read(const void* address) {
    char* shadow = active_adjoint(address_of(address), sizeof(T));
    static const T kZero = 0;
    if (shadow != nullptr) return shadow;
    return reinterpret_cast<char*>(owner().is_forward() ? const_cast<T*>(&kZero) : &std::get<T>(owner().unread()));
  }

  /// The adjoint of the value that has just been stored at the address.
  template <class T>
  char* cell_to_write(void* address) {
    char* shadow = owner().find(address);
    if (shadow != nullptr) return shadow;
    // Nothing needs an old tangent, so its cell is used again.
    const CellEntry* old = owner().is_forward() ? owner().cells().find(address_of(address)) : nullptr;
    if (old == nullptr || old->size != sizeof(T) || old->phase != address_of(address) % Cells::kGranule)
      return new_cell(address_of(address), address, sizeof(T));
    std::memcpy(old->cell + sizeof(T), address, sizeof(T));
    return old->cell;
  }

  /// Ends the cells in these bytes. Gives their buffer, if they have one, for the caller to clear.
  char* erase_cells(void* to, long bytes) {
    if (static_cast<std::size_t>(bytes) > owner().range_at(address_of(to)).end - address_of(to)) refuse_count("");
    char* shadow = owner().find(to);
    owner().cells().erase(address_of(to), address_of(to) + static_cast<std::size_t>(bytes));
    return shadow;
  }

 private:
  friend Owner;
  CellLookup() = default;

  Owner& owner() { return static_cast<Owner&>(*this); }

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
    if (char* shadow = owner().range_at(address).shadow_at(address)) return shadow;
    const CellEntry* entry = owner().cells().find(address);
    if (entry == nullptr || entry->cell == nullptr) return nullptr;
    const bool is_same = entry->size == size && entry->phase == address % Cells::kGranule;
    if (!is_same && entry->size <= size && holds(address - address % Cells::kGranule + entry->phase, *entry))
      throw InvalidArgument("ebb: the function reads an active value as one of another floating type");
    return is_same && holds(address, *entry) ? entry->cell : nullptr;
  }

  [[gnu::always_inline]] char* new_cell(std::uintptr_t address, const void* value, std::size_t size) {
    char* cell = size > sizeof(double) ? owner().allocate(static_cast<long>(2 * size), size)
                                       : owner().allocate(static_cast<long>(2 * size));
    std::memset(cell, 0, size);
    std::memcpy(cell + size, value, size);
    owner().cells().set(address, cell, size);
    return cell;
  }
};

}  // namespace ebb::detail
