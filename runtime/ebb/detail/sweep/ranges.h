// The stretches of the program's memory whose adjoints lie in a buffer of the same shape, by address.
#pragma once

#include <ebb/attributes.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/hints.h>
#include <ebb/detail/sweep/pile.h>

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

/// By one comparison. It may also hold where one of them is empty.
EBB_INLINE bool may_meet(std::uintptr_t a, std::size_t a_size, std::uintptr_t b, std::size_t b_size) {
  return __builtin_expect(static_cast<long>(a - b + a_size - 1 < a_size + b_size - 1), 0) != 0;
}

/// What a derivative does with an argument.
struct Use {
  enum class Shadow : std::uint8_t {
    Private,  ///< The operator has made it, so nothing else can reach it.
    Read,
    Changed,
  };

  bool is_written = false;
  bool is_resized = false;  ///< A vector in it may grow.
  Shadow shadow = Shadow::Private;
};

struct Range {
  enum class Owner : std::uint8_t { Argument, Region, Function };

  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  char* shadow = nullptr;   ///< Null where the adjoints are in cells.
  std::size_t element = 0;  ///< The size of its floating type, if it is an array of one.
  Owner owner = Owner::Function;
  Use use = {};
  bool is_gap = false;  ///< Between the objects that are known.

  bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
  char* shadow_at(std::uintptr_t address) const { return shadow != nullptr ? shadow + (address - begin) : nullptr; }
  Addresses shadow_bytes() const { return {address_of(shadow), address_of(shadow) + (end - begin)}; }
};

/// Among ranges that are sorted, and do not overlap.
inline const Range* first_ending_after(const Pile<Range>& ranges, std::uintptr_t address) {
  return std::partition_point(ranges.begin(), ranges.end(), [&](const Range& range) { return range.end <= address; });
}

class Ranges {
 public:
  /// What the last searches found.
  struct Recent {
    std::array<Range, 4> ranges;
    unsigned searches = 0;
  };

  void add_argument(const Range& range) {
    if (range.begin != range.end) arguments_.push(range);
  }

  /// Comes after the last argument. Throws if they overlap in a way that would give a wrong derivative.
  void open() {
    merge_arguments();
    check_shadows();
  }

  /// The range that holds the address; or, with no shadow, the gap between ranges that does.
  const Range& find(std::uintptr_t address) { return find(address, recent_); }

  /// For one of several threads, while no range is added or removed.
  const Range& find(std::uintptr_t address, Recent& recent) const {
    for (const Range& range : recent.ranges)
      if (range.contains(address)) return range;
    return recent.ranges[++recent.searches % recent.ranges.size()] = search(address);
  }

  /// What was in the way has been freed by code that was simply called.
  void add(const Range& range) {
    if (range.begin == range.end) return;
    auto next = objects_.upper_bound(range.begin);
    while (next != objects_.end() && next->second.begin < range.end) next = objects_.erase(next);
    objects_.emplace_hint(next, range.end, range);
    note_change();
  }

  /// Gives the range that starts at the address, or an empty one.
  Range remove(std::uintptr_t begin) {
    const Range found = search(begin);
    if (found.begin != begin) return {};
    note_change();
    if (found.owner == Range::Owner::Function) return objects_.erase(found.end) > 0 ? found : Range{};
    arguments_[static_cast<std::size_t>(first_ending_after(arguments_, begin) - arguments_.begin())].end = begin;
    return found;
  }

  /// Grows whenever an answer of find() may have changed.
  std::size_t changes() const { return changes_; }
  const Pile<Range>& arguments() const { return arguments_; }
  /// The caller's memory that the derivative changes, sorted.
  const Pile<Range>& changed_shadows() const { return shadows_; }
  const std::map<std::uintptr_t, Range>& objects() const { return objects_; }

  void clear() {
    arguments_.clear();
    shadows_.clear();
    objects_.clear();
    note_change();
  }

 private:
  void note_change() {
    recent_ = {};
    ++changes_;
  }

  static void sort(Pile<Range>& ranges) {
    if (ranges.size() < 2) return;
    std::qsort(ranges.begin(), ranges.size(), sizeof(Range), [](const void* first, const void* second) {
      const std::uintptr_t a = static_cast<const Range*>(first)->begin;
      const std::uintptr_t b = static_cast<const Range*>(second)->begin;
      return static_cast<int>(a > b) - static_cast<int>(a < b);
    });
  }

  // Overlapping arguments become one range if they agree on their shadows, and are refused if they do not.
  void merge_arguments() {
    sort(arguments_);
    std::size_t kept = 0;
    for (const Range& range : arguments_) {
      Range* last = kept > 0 ? &arguments_[kept - 1] : nullptr;
      if (last == nullptr || range.begin >= last->end) {
        arguments_[kept++] = range;
        continue;
      }
      if (last->shadow_at(range.begin) != range.shadow)
        throw InvalidArgument(
            range.use.shadow == Use::Shadow::Private
                ? "ebb: a differentiated argument overlaps another; pass the function a copy"
                : "ebb: two active arguments overlap, but their shadows do not overlap in the same way");
      last->end = std::max(last->end, range.end);
      last->use.is_written |= range.use.is_written;
      last->use.shadow = std::max(last->use.shadow, range.use.shadow);
    }
    arguments_.truncate(kept);
  }

  // Values that are only read may share a shadow, which is only added to, or only read. Where they are overwritten,
  // their derivatives are too, so each needs its own.
  void check_shadows() {
    for (const Range& range : arguments_)
      if (range.use.shadow != Use::Shadow::Private)
        shadows_.push({range.shadow_bytes().begin, range.shadow_bytes().end, nullptr, 0, range.owner, range.use});
    sort(shadows_);
    std::uintptr_t end = 0;
    std::uintptr_t written_end = 0;
    std::size_t kept = 0;
    for (const Range shadow : shadows_) {
      const bool is_changed = shadow.use.shadow == Use::Shadow::Changed;
      bool overlaps = shadow.begin < (shadow.use.is_written ? end : written_end);
      for (const Range* values = first_ending_after(arguments_, shadow.begin);
           values != arguments_.end() && values->begin < shadow.end; ++values)
        overlaps |= is_changed || values->use.is_written;
      if (overlaps)
        throw InvalidArgument(
            "ebb: a shadow overlaps another shadow or an active argument; give each element a shadow of its own");
      end = std::max(end, shadow.end);
      if (shadow.use.is_written) written_end = shadow.end;
      if (is_changed && kept > 0 && shadow.begin < shadows_[kept - 1].end)
        shadows_[kept - 1].end = std::max(shadows_[kept - 1].end, shadow.end);
      else if (is_changed)
        shadows_[kept++] = shadow;
    }
    shadows_.truncate(kept);
  }

  [[gnu::noinline]] Range search(std::uintptr_t address) const {
    Range gap{0, UINTPTR_MAX};
    gap.is_gap = true;
    const Range* argument = first_ending_after(arguments_, address);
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
  Pile<Range> shadows_;
  Recent recent_;
  std::size_t changes_ = 0;
};

/// The ranges of arguments that own no other memory. With these, a derivative may never need Ranges. Only a copy of
/// them is handed to code that is not inlined, so that a small derivative can keep them in registers.
template <std::size_t N>
struct FewRanges {
  EBB_INLINE FewRanges() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  EBB_INLINE void add_argument(const Range& range) {
    if (count < N) ::new (ranges + count) Range(range);
    ++count;
  }

  /// Throws as Ranges::open() does.
  EBB_INLINE void check() const {
    EBB_UNROLLED for (std::size_t i = 0; i < N; ++i) {
      EBB_UNROLLED for (std::size_t j = 0; j < N; ++j) {
        if (i < count && j < count && may_spoil(ranges[i], ranges[j], i != j)) return check_exactly(*this);
      }
    }
  }

  union {
    Range ranges[N];  ///< Not cleared, as that takes longer than a small derivative.
  };
  std::size_t count = 0;

 private:
  EBB_INLINE static bool may_spoil(const Range& a, const Range& b, bool is_other) {
    const std::size_t sizes[] = {a.end - a.begin, b.end - b.begin};
    const bool is_rival = is_other && a.use.is_written;
    if (is_rival && may_meet(a.begin, sizes[0], b.begin, sizes[1])) return true;
    return a.use.shadow != Use::Shadow::Private &&
           (may_meet(address_of(a.shadow), sizes[0], b.begin, sizes[1]) ||
            (is_rival && may_meet(address_of(a.shadow), sizes[0], address_of(b.shadow), sizes[1])));
  }

  [[gnu::cold, gnu::noinline]] static void check_exactly(FewRanges few) {
    Ranges all;
    for (std::size_t i = 0; i < few.count; ++i) all.add_argument(few.ranges[i]);
    all.open();
  }
};

}  // namespace ebb::detail
