// Finds out whether a function reads past a range that its rule declares. The caller's memory may be shared or
// read-only, so the rule is given a copy of the array, in which marked NaNs follow each range.
#pragma once

#include <ebb/detail/ieee.h>
#include <ebb/detail/sweep/sweep.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

EBB_BEGIN_IEEE
namespace ebb::detail {

template <class T>
inline constexpr bool kMayBeDecoy = std::is_same_v<T, const float*> || std::is_same_v<T, const double*>;

class Decoys {
 public:
  /// Counts the calls of one rule that have passed. Checking ever fewer of them costs nothing in the long run.
  static bool is_due(unsigned long calls) { return (calls & (calls - 1)) == 0; }

  /// Whether the value was computed from a mark. Arithmetic and conversions keep the payload of a NaN.
  template <class T>
  static bool is_marked(T value) {
    if (!__builtin_isnan(value)) return false;
    const auto narrow = static_cast<float>(value);
    return (read_as<std::uint32_t>(&narrow) & ~kSignAndQuiet) == kMark;
  }

  /// Each of the call's pointers is noted before any is replaced.
  void note(const volatile void* pointer, bool is_writable) {
    pointers_.push_back({reinterpret_cast<std::uintptr_t>(pointer), is_writable});
  }

  /// The same place in a copy, which lasts as long as the sweep. Gives the pointer itself where a copy would not do.
  template <class T>
  const T* replace(Sweep& sweep, const T* pointer) {
    const std::uintptr_t at = address_of(pointer);
    auto copy = std::find_if(copies_.begin(), copies_.end(), [&](const Copy& each) { return holds(each.array, at); });
    if (copy == copies_.end()) {
      const Addresses array = sweep.object_around(pointer);
      if (!may_copy(array)) return pointer;
      const std::size_t room = array.end - array.begin + 2 * kMargin;
      char* start = sweep.allocate(static_cast<long>(room + kAlignment), kAlignment) + array.begin % kAlignment;
      copy = copies_.insert(copy, {array, address_of(start) + kMargin - array.begin, {}, {}});
      copy->fill(array);
    }
    return moved(pointer, copy->shift);
  }

  /// For a range that is being declared. Gives where it really is.
  template <class T>
  const T* declare(const T* values, std::size_t count) {
    for (Copy& copy : copies_) {
      const T* original = moved(values, -copy.shift);
      const Addresses room{copy.array.begin - kMargin, copy.array.end + kMargin};
      if (!holds(room, address_of(original))) continue;
      const Addresses range{address_of(original), address_of(original + count)};
      if (range.end > room.end) throw InvalidArgument("ebb: a rule declares a range that goes past an active array");
      copy.fill(range);
      copy.declared.push_back(range);
      if constexpr (kMayBeDecoy<const T*>) mark_after<T>(copy, range.end);
      return original;
    }
    return values;
  }

  /// Removes the marks, as a closure may go on using the copies. Gives false if the function has changed one.
  bool finish() {
    return std::all_of(copies_.begin(), copies_.end(), [](Copy& copy) {
      for (const Addresses mark : copy.marks) copy.fill(mark);
      return std::memcmp(bytes(copy.array.begin + copy.shift), bytes(copy.array.begin),
                         copy.array.end - copy.array.begin) == 0;
    });
  }

 private:
  static constexpr std::uint32_t kMark = 0x7FA5A5A5;  // A signalling NaN, as a float.
  static constexpr std::uint32_t kSignAndQuiet = 0x80400000;
  static constexpr std::size_t kMarksInARow = 4;
  static constexpr std::size_t kMostBytes = std::size_t{1} << 20U;
  static constexpr std::size_t kAlignment = 64;
  static constexpr std::size_t kMargin = 4096;  // A range may go on into constants that lie beside the active values.

  struct Pointer {
    std::uintptr_t address;
    bool is_writable;
  };

  struct Copy {
    void fill(Addresses part) const {
      std::memcpy(bytes(part.begin + shift), bytes(part.begin), part.end - part.begin);
    }

    Addresses array;
    std::uintptr_t shift;  ///< From the array to the copy. Like the other addresses here, these are the array's.
    std::vector<Addresses> declared;
    std::vector<Addresses> marks;
  };

  static char* bytes(std::uintptr_t address) { return reinterpret_cast<char*>(address); }  // NOLINT(*-int-to-ptr)
  static bool holds(Addresses range, std::uintptr_t at) { return range.begin <= at && at < range.end; }

  template <class T>
  static const T* moved(const T* pointer, std::uintptr_t shift) {
    return reinterpret_cast<const T*>(bytes(address_of(pointer) + shift));
  }

  // The function must see what it writes. A pointer to the array's end may as well be to the start of the next.
  bool may_copy(Addresses array) const {
    return array.begin < array.end && array.end - array.begin <= kMostBytes &&
           std::none_of(
               pointers_.begin(), pointers_.end(),
               [&](Pointer other) {
                 return other.is_writable ? holds(array, other.address) : other.address == array.end;
               });
  }

  // Another argument may be read before its own range is declared, so the marks stop there.
  template <class T>
  void mark_after(Copy& copy, std::uintptr_t end) {
    for (std::size_t i = 0; i < kMarksInARow; ++i) {
      const Addresses element{end + i * sizeof(T), end + (i + 1) * sizeof(T)};
      if (element.begin < copy.array.begin || element.end > copy.array.end ||
          std::any_of(pointers_.begin(), pointers_.end(), [&](Pointer each) { return holds(element, each.address); }) ||
          std::any_of(copy.declared.begin(), copy.declared.end(), [&](Addresses each) { return each.meets(element); }))
        return;
      if constexpr (std::is_same_v<T, float>)
        write_as<std::uint32_t>(bytes(element.begin + copy.shift), kMark);
      else
        write_as<std::uint64_t>(bytes(element.begin + copy.shift),
                                std::uint64_t{7} << 60U | std::uint64_t{kMark} << 29U);
      copy.marks.push_back(element);
    }
  }

  std::vector<Pointer> pointers_;
  std::vector<Copy> copies_;
};

}  // namespace ebb::detail
EBB_END_IEEE
