// The stretches of the program's memory whose adjoints lie in a buffer of the same shape, by address.
#pragma once

#include <ebb/attributes.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/pile.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>

namespace ebb::detail {

EBB_HOST_DEVICE inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

struct Addresses {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  template <class T>
  static Addresses of(const T* values, std::size_t count) {
    return count > 0 ? Addresses{address_of(values), address_of(values + count)} : Addresses{};
  }
  bool meets(Addresses other) const { return begin < other.end && other.begin < end; }
};

struct Range {
  enum class Owner : std::uint8_t { Argument, Region, Function };

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  char* shadow = nullptr;   ///< Null where the adjoints are in cells.
  std::size_t element = 0;  ///< The size of its floating type, if it is an array of one.
  Owner owner = Owner::Function;

  bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
  char* shadow_at(std::uintptr_t address) const { return shadow != nullptr ? shadow + (address - begin) : nullptr; }
};

class Ranges {
 public:
  void add_argument(const Range& range) {
    if (range.begin != range.end) arguments_.push(range);
  }

  /// Overlapping arguments become one range if they agree on their shadows, and are refused if they do not.
  void merge_arguments() {
    sort(arguments_);
    std::size_t kept = 0;
    for (const Range& range : arguments_) {
      Range* last = kept > 0 ? &arguments_[kept - 1] : nullptr;
      if (last == nullptr || range.begin >= last->end)
        arguments_[kept++] = range;
      else if (last->shadow_at(range.begin) == range.shadow)
        last->end = std::max(last->end, range.end);
      else
        throw InvalidArgument("ebb: two active arguments overlap, but their shadows do not overlap in the same way");
    }
    arguments_.truncate(kept);
  }

  /// Where values are overwritten, their adjoints are too, so each needs a shadow of its own.
  void require_separate_shadows() {
    scratch_.assign(arguments_);
    for (const Range& range : arguments_)
      scratch_.push({address_of(range.shadow), address_of(range.shadow) + (range.end - range.begin)});
    sort(scratch_);
    for (std::size_t i = 1; i < scratch_.size(); ++i)
      if (scratch_[i].begin < scratch_[i - 1].end)
        throw InvalidArgument(
            "ebb: a shadow overlaps another shadow or an active argument, and the function writes to its arguments");
  }

  bool overlaps_argument(std::uintptr_t first, std::uintptr_t last) const {
    for (const Range* range = first_ending_after(first); range != arguments_.end() && range->begin <= last; ++range)
      if (range->owner == Range::Owner::Argument) return true;
    return false;
  }

  /// The range that holds the address; or, with no shadow, the gap between ranges that does.
  const Range& find(std::uintptr_t address) {
    for (const Range& range : recent_)
      if (range.contains(address)) return range;
    return recent_[++searches_ % recent_.size()] = search(address);
  }

  /// What was in the way has been freed by code that was simply called.
  void add(const Range& range) {
    if (range.begin == range.end) return;
    auto next = objects_.upper_bound(range.begin);
    while (next != objects_.end() && next->second.begin < range.end) next = objects_.erase(next);
    objects_.emplace_hint(next, range.end, range);
    recent_ = {};
  }

  /// Gives the range that starts at the address, or an empty one.
  Range remove(std::uintptr_t begin) {
    const Range found = search(begin);
    if (found.begin != begin) return {};
    recent_ = {};
    if (found.owner == Range::Owner::Function) return objects_.erase(found.end) > 0 ? found : Range{};
    arguments_[static_cast<std::size_t>(first_ending_after(begin) - arguments_.begin())].end = begin;
    return found;
  }

  const Pile<Range>& arguments() const { return arguments_; }
  const std::map<std::uintptr_t, Range>& objects() const { return objects_; }

  void clear() {
    arguments_.clear();
    objects_.clear();
    recent_ = {};
  }

 private:
  static void sort(Pile<Range>& ranges) {
    if (ranges.size() < 2) return;
    std::qsort(ranges.begin(), ranges.size(), sizeof(Range), [](const void* first, const void* second) {
      const std::uintptr_t a = static_cast<const Range*>(first)->begin;
      const std::uintptr_t b = static_cast<const Range*>(second)->begin;
      return static_cast<int>(a > b) - static_cast<int>(a < b);
    });
  }

  const Range* first_ending_after(std::uintptr_t address) const {
    return std::partition_point(arguments_.begin(), arguments_.end(),
                                [&](const Range& range) { return range.end <= address; });
  }

  [[gnu::noinline]] Range search(std::uintptr_t address) const {
    Range gap{0, UINTPTR_MAX};
    const Range* argument = first_ending_after(address);
    if (argument != arguments_.end() && argument->begin <= address) return *argument;
    if (argument != arguments_.end()) gap.end = argument->begin;
    if (argument != arguments_.begin()) gap.begin = std::prev(argument)->end;
    const auto object = objects_.upper_bound(address);
    if (object != objects_.end() && object->second.begin <= address) return object->second;
    if (object != objects_.end()) gap.end = std::min(gap.end, object->second.begin);
    if (object != objects_.begin()) gap.begin = std::max(gap.begin, std::prev(object)->first);
    return gap;
  }

  Pile<Range> arguments_;                    ///< Sorted.
  std::map<std::uintptr_t, Range> objects_;  ///< By their ends.
  Pile<Range> scratch_;
  std::array<Range, 4> recent_;
  unsigned searches_ = 0;
};

}  // namespace ebb::detail
