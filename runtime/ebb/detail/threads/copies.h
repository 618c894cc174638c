// The private copies of shadows that the shares of one parallel loop add to, where they would otherwise race.
#pragma once

#include <ebb/detail/threads/team.h>

namespace ebb::detail {

/// Lives on the tape. Generated code says which bytes each share may reach through each of the loop's pointers; the
/// step that this is in the reverse sweep then adds the copies to their shadows, and leaves them as zeros.
class ShadowCopies : Recorded {
 public:
  static char* start(Sweep& sweep, long shares, long pointers) {
    return reinterpret_cast<char*>(sweep.make<ShadowCopies>(sweep, shares, pointers));
  }
  static ShadowCopies& at(void* copies) { return *static_cast<ShadowCopies*>(copies); }

  ShadowCopies(Sweep& sweep, long shares, long pointers)
      : Recorded{[](Recorded& self) { static_cast<ShadowCopies&>(self).add_up(); }},
        sweep_(sweep),
        shares_(shares),
        pointers_(pointers),
        first_(sweep.allocate_zeros<Footprint>(static_cast<std::size_t>(shares * pointers))) {}

  /// `element` is the size of the floating type that is read, or zero for writes.
  void reach(long share, long pointer, long element, const void* root, long least, long most) {
    Footprint& found = first_[share * pointers_ + pointer];
    const std::uintptr_t begin = address_of(root) + static_cast<std::uintptr_t>(least);
    const std::uintptr_t end = address_of(root) + static_cast<std::uintptr_t>(most);
    if (root == nullptr) return;
    found = {found.end != 0 ? std::min(found.begin, begin) : begin, std::max(found.end, end), share, element};
  }

  /// For all of the buffer that the root is in, or just past.
  [[gnu::noinline]] void reach_all(long share, long pointer, long element, const void* root) {
    bool is_found = root == nullptr || shares_ == 1;
    const auto include = [&](const char* buffer, std::size_t bytes) {
      if (address_of(root) - address_of(buffer) > bytes) return;
      reach(share, pointer, element, buffer, 0, static_cast<long>(bytes));
      is_found = true;
    };
    if (!is_found) sweep_.workspace().shadows.for_each(include);
    if (!is_found)
      for (const Range& range : sweep_.ranges().arguments()) include(range.shadow, range.end - range.begin);
    is_serial_ = is_serial_ || !is_found;
  }

  /// Gives the bytes of all the copies. A share that reads what it also writes cannot do with a copy, so it goes first.
  [[gnu::noinline]] long decide() {
    for (const bool must_stay : {true, false}) {
      for (Footprint& read : *this) {
        const auto is_own_write = [&](const Footprint& other) {
          return other.share == read.share && other.element == 0;
        };
        const auto is_rival = [&](const Footprint& other) {
          return other.share != read.share && (other.element == 0 || other.stays);
        };
        if (read.element == 0 || overlaps(read, is_own_write) != must_stay) continue;
        // A small shadow may share its cache lines with what the other threads read.
        const bool is_small = shares_ > 1 && !must_stay && read.end - read.begin < kSmallest;
        read.stays = !is_small && !overlaps(read, is_rival);
        is_serial_ = is_serial_ || (must_stay && !read.stays);
      }
    }
    std::size_t bytes = 0;
    for (const Footprint& read : *this) bytes += is_copied(read) ? read.end - read.begin + 2 * kCacheLine : 0;
    return static_cast<long>(bytes);
  }

  /// Takes that many zeros.
  void place(void* buffer) {
    std::uintptr_t free = address_of(buffer);
    for (Footprint& read : *this) {
      if (!is_copied(read)) continue;
      const std::uintptr_t copy = free + (read.begin - free) % kCacheLine;
      read.shift = static_cast<long>(copy - read.begin);
      free = copy + (read.end - read.begin) + kCacheLine;
    }
    bytes_ = free - address_of(buffer);
  }

  /// For Team::run.
  long first_index() const { return is_serial_ ? Team::kInTurn : 0; }

  /// From a shadow to the share's copy of it, in elements.
  long shift(long share, long pointer) const {
    const Footprint& read = first_[share * pointers_ + pointer];
    return read.shift != 0 ? read.shift / read.element : 0;
  }

 private:
  static constexpr std::size_t kSmallest = 2048;

  struct Footprint {
    std::uintptr_t begin;
    std::uintptr_t end;
    long share;
    long element;
    bool stays = false;  ///< In the shadow itself.
    long shift = 0;
  };

  Footprint* begin() const { return first_; }
  Footprint* end() const { return first_ + shares_ * pointers_; }
  bool is_copied(const Footprint& read) const { return !is_serial_ && read.element != 0 && !read.stays; }

  template <class Test>
  bool overlaps(const Footprint& read, Test test) const {
    return std::any_of(begin(), end(), [&](const Footprint& other) {
      return other.begin < read.end && read.begin < other.end && test(other);
    });
  }

  // The bounds may take in memory that is no shadow, where the copy stays zero.
  template <class Scalar>
  static void add_part(const Footprint& read, long part, long parts) {
    const auto count = static_cast<long>((read.end - read.begin) / sizeof(Scalar));
    auto* shadow = reinterpret_cast<char*>(read.begin);  // NOLINT(*-int-to-ptr)
    for (long i = Team::begin(part, parts, count), stop = Team::begin(part + 1, parts, count); i < stop; ++i) {
      char* to = shadow + i * static_cast<long>(sizeof(Scalar));
      const auto term = read_as<Scalar>(to + read.shift);
      write_as<Scalar>(to + read.shift, 0);
      if (term != 0) write_as<Scalar>(to, read_as<Scalar>(to) + term);
    }
  }

  void add(const Footprint& read, long part, long parts) const {
    if (!is_copied(read)) return;
    if (read.element == sizeof(float)) return add_part<float>(read, part, parts);
    read.element == sizeof(double) ? add_part<double>(read, part, parts) : add_part<long double>(read, part, parts);
  }

  [[gnu::noinline]] void add_up() const {
    const auto is_alone = [&](const Footprint& read) {
      return !is_copied(read) ||
             !overlaps(read, [&](const Footprint& other) { return other.share != read.share && is_copied(other); });
    };
    if (bytes_ < Team::kFewestInParallel) {
      for (const Footprint& read : *this) add(read, 0, 1);
    } else if (std::all_of(begin(), end(), is_alone)) {
      // As in a stencil. Each thread has its own part of the shadow in its cache.
      EBB_OPENMP(omp parallel for schedule(static, 1) num_threads(static_cast<int>(shares_)))
      for (long share = 0; share < shares_; ++share)
        for (long pointer = 0; pointer < pointers_; ++pointer) add(first_[share * pointers_ + pointer], 0, 1);
    } else {
      EBB_OPENMP(omp parallel num_threads(static_cast<int>(shares_)))
      for (const Footprint& read : *this) {
        if (!is_copied(read)) continue;
        EBB_OPENMP(omp for schedule(static, 1))
        for (long part = 0; part < shares_; ++part) add(read, part, shares_);
      }
    }
  }

  Sweep& sweep_;
  long shares_;
  long pointers_;
  Footprint* first_;
  std::size_t bytes_ = 0;
  bool is_serial_ = false;
};

}  // namespace ebb::detail
