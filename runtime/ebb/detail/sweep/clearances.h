// Memory that a derivative takes for constants must not be a shadow, or an active argument, under another name.
#pragma once

#include <ebb/detail/abi.h>
#include <ebb/detail/sweep/accesses.h>

namespace ebb::detail {

/// What an access must not touch. Each includes those before it: see the tool's ir/symbol.h.
enum class Avoided : std::uint8_t { Shadows, Written, Arguments };

/// The stretch of memory round an access that has nothing in it to avoid.
class Clearance {
 public:
  Clearance(const Access& access, Avoided avoided, const char* line)
      : access_(access), avoided_(avoided), line_(line) {}

  Addresses hull() const { return access_.footprint.hull(access_.first); }
  Addresses stretch() const { return stretch_; }

  void avoid_buffer(Addresses buffer) {
    avoid(buffer,
          "the function reaches a buffer for derivatives through a plain argument or a global; pass it a copy, or "
          "give the derivatives a buffer of their own");
  }

  void avoid_values(const Range& range) {
    if (range.owner == Range::Owner::Argument &&
        avoided_ >= (range.use.is_written ? Avoided::Written : Avoided::Arguments))
      avoid({range.begin, range.end},
            "the function reaches the memory of an active argument through a plain argument or a global; pass that "
            "as active too, or declare it with ebb::region");
  }

  void avoid_argument(const Range& range) {
    avoid_values(range);
    if (range.use.shadow == Use::Shadow::Changed) avoid_buffer(range.shadow_bytes());
  }

  /// Visits those of the ranges that the access may meet. They are sorted, and do not overlap.
  template <class Visit>
  void among(const Pile<Range>& ranges, Visit visit) {
    const Range* range = first_ending_after(ranges, hull().begin);
    if (range != ranges.begin()) stretch_.begin = std::max(stretch_.begin, std::prev(range)->end);
    for (; range != ranges.end() && range->begin < hull().end; ++range) visit(*range);
    if (range != ranges.end()) stretch_.end = std::min(stretch_.end, range->begin);
  }

 private:
  void avoid(Addresses other, const char* fault) {
    if (other.begin == other.end) return;
    if (access_.footprint.meets(access_.first, other)) refuse_access(fault, line_);
    if (other.end <= access_.first)
      stretch_.begin = std::max(stretch_.begin, other.end);
    else
      stretch_.end = std::min(stretch_.end, other.begin);
  }

  const Access& access_;
  Avoided avoided_;
  const char* line_;
  Addresses stretch_{0, UINTPTR_MAX};
};

/// The stretches that were last found clear, so that most checks are one comparison. The tool numbers the pointers of a
/// function, so that those of one loop do not displace each other's.
class Clearances {
 public:
  // As one block of zeros, g++ would use a string instruction, which takes longer than a small derivative.
  EBB_INLINE Clearances() {
    EBB_UNROLLED for (auto& row : known_) { EBB_UNROLLED for (Stretch& known : row) known = {1, 0}; }
  }

  /// `owner.clear_of(access, avoided, line)` throws, or gives the stretch round one access.
  template <class Owner, class Accesses>
  [[gnu::always_inline]] void check(Owner& owner, const Accesses& accesses, Avoided avoided, int number,
                                    const char* line) {
    Stretch& known = known_[static_cast<int>(avoided)][number];
    if (accesses.leaves(known.begin, known.size)) renew(known, owner, Accesses(accesses), avoided, line);
  }

 private:
  struct Stretch {
    std::uintptr_t begin;
    std::size_t size;
  };

  template <class Owner, class Accesses>
  [[gnu::noinline, gnu::cold]] static void renew(Stretch& known, Owner& owner, const Accesses& accesses,
                                                 Avoided avoided, const char* line) {
    accesses.for_each([&](const Access& access) {
      const Addresses found = owner.clear_of(access, avoided, line);
      known = {found.begin, found.end - found.begin};
    });
  }

  Stretch known_[3][kRememberedRoots];
};

}  // namespace ebb::detail
