// All the state of one derivative. Its bases are the tape (Recorder) and the two kinds of shadow memory (ShadowBuffers
// and KeyedAdjoints), and it adds what concerns the operator's arguments. Generated code is handed one explicitly, so
// nested and concurrent derivatives never meet. It costs nothing until it is used.
#pragma once

#include <ebb/detail/sweep/clearances.h>
#include <ebb/detail/sweep/keyed_adjoints.h>

#include <atomic>

namespace ebb::detail {

class Sweep : public KeyedAdjoints {
 public:
  /// Seeds the final values of the whole arguments that the function has changed.
  using Closer = void (*)(void* arguments, Sweep& sweep);

  explicit Sweep(Flow flow = Flow::Reverse) noexcept : KeyedAdjoints(flow) {}
  [[gnu::always_inline]] ~Sweep() = default;

  void set_arguments(Opener opener, Closer closer, void* arguments) {
    opener_ = opener;
    closer_ = closer;
    arguments_ = arguments;
  }

  /// Promises that these are all the arguments' ranges, and that their overlaps have been checked. Null takes that
  /// back.
  void trust(const Range* ranges, std::size_t count) {
    trusted_ = ranges;
    trusted_count_ = count;
  }

  /// Names more of the caller's memory that the operator changes, and that the function therefore must not touch.
  void avoid(const Addresses* buffers, std::size_t count) {
    buffers_ = buffers;
    buffer_count_ = count;
  }

  // ---- Whole values: see whole_nodes.h ----

  /// Ends the forward sweep of a function that uses whole values. Gives a record for transpose_record().
  char* turn() {
    if (workspace_ != nullptr && !workspace_->bindings.empty()) closer_(arguments_, *this);
    return take_record();
  }

  /// Zero until a value has been stamped.
  std::uint64_t serial() const { return serial_; }

  std::uint64_t start_stamping() {
    // A library that hides its symbols has a counter of its own, so each starts far from any other.
    static std::atomic<std::uint64_t> count{0};
    while (serial_ == 0) serial_ = address_of(&count) * 0x9E3779B97F4A7C15U + ++count;
    return serial_;
  }

  void bind(const void* object, void* binding) { workspace().bindings.set(address_of(object), address_of(binding)); }

  void* binding_at(const void* object) const {
    const std::size_t found = workspace_ != nullptr ? workspace_->bindings.find(address_of(object)) : 0;
    return found != 0 ? reinterpret_cast<void*>(found - 1) : nullptr;  // NOLINT(*-int-to-ptr)
  }

  // ---- Checks that only the run can make ----

  void open_for_writing() {
    is_written_ = true;
    if (trusted_ == nullptr) open();
  }

  /// Whether the function may have changed its arguments.
  bool is_written() const { return is_written_; }

  /// Whether the address is in an active argument that the function is not known to write.
  bool is_read_only(const void* address) {
    const Range& range = ranges().find(address_of(address));
    return range.shadow != nullptr && range.owner == Range::Owner::Argument && !range.use.is_written;
  }

  template <class Accesses>
  [[gnu::always_inline]] void check_plain(const Accesses& accesses, Avoided avoided, int number, const char* line) {
    if constexpr (std::is_same_v<Accesses, Access>)
      if (number == kRememberedRoots && trusted_ != nullptr && buffer_count_ == 0)
        return check_trusted(accesses, avoided, line);
    clearances_.check(*this, accesses, avoided, number % kRememberedRoots, line);
  }

  Addresses clear_of(const Access& access, Avoided avoided, const char* line) {
    Clearance clearance(access, avoided, line);
    for (std::size_t i = 0; i < buffer_count_; ++i) clearance.avoid_buffer(buffers_[i]);
    if (trusted_ == nullptr) {
      clearance.among(ranges().arguments(), [&](const Range& range) { clearance.avoid_values(range); });
      clearance.among(ranges().changed_shadows(),
                      [&](const Range& range) { clearance.avoid_buffer({range.begin, range.end}); });
    }
    for (std::size_t i = 0; i < trusted_count_; ++i) clearance.avoid_argument(trusted_[i]);
    return clearance.stretch();
  }

  template <class Accesses>
  void check_found(const Accesses& accesses, const char* line) {
    check_in_one_range(accesses, line, [this](std::uintptr_t address) { return ranges().find(address); });
  }

 private:
  EBB_INLINE void check_trusted(const Access& access, Avoided avoided, const char* line) const {
    const Addresses hull = access.footprint.hull(access.first);
    for (std::size_t i = 0; access.is_made && i < trusted_count_; ++i) {
      const Range range = trusted_[i];
      const std::size_t sizes[] = {hull.end - hull.begin, range.end - range.begin};
      if (may_meet(hull.begin, sizes[0], range.begin, sizes[1]) ||
          may_meet(hull.begin, sizes[0], address_of(range.shadow), sizes[1]))
        check_exactly(access, range, avoided, line);
    }
  }

  [[gnu::cold, gnu::noinline]] static void check_exactly(Access access, Range range, Avoided avoided,
                                                         const char* line) {
    Clearance(access, avoided, line).avoid_argument(range);
  }

  // Generated code includes these where it needs them.
  friend class Blocks;
  friend class ShadowCopies;
  friend class Journal;
  friend class Schedule;
  friend class Shares;
  friend class ThreadSweep;
  friend class Snapshot;
  friend class Steps;

  std::uint64_t serial_ = 0;
  Closer closer_ = nullptr;
  const Range* trusted_ = nullptr;
  std::size_t trusted_count_ = 0;
  const Addresses* buffers_ = nullptr;
  std::size_t buffer_count_ = 0;
  Clearances clearances_;
  bool is_written_ = false;
};

}  // namespace ebb::detail
