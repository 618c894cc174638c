// One run of a loop that may take checkpoints. Generated code hands over the loop's body as a closure, which runs a
// chunk of steps. The reverse sweep asks for the chunks again, last first, and never learns which were replayed.
#pragma once

#include <ebb/detail/replay/journal.h>

#include <climits>

// A tape up to this size is kept whole. The schedule's other sizes follow from it. Tests lower it, so that short loops
// take checkpoints.
#ifndef EBB_CACHED_TAPE_BYTES
#define EBB_CACHED_TAPE_BYTES 10'000'000
#endif

namespace ebb::detail {

/// Lives on the tape.
class Steps {
 public:
  /// The upper bound of a loop whose steps cannot be counted.
  static constexpr long kUnknown = LONG_MAX;

  /// Some steps, and their records. Generated code reads the first three fields.
  struct Chunk {
    void* tape;
    long begin;
    long end;
    Chunk* earlier;
  };

  /// `step_bytes` is at least the tape of one step, or zero where that is not known.
  static char* start(Sweep& sweep, long lower, long upper, long step_bytes, int flags) {
    return reinterpret_cast<char*>(sweep.make<Steps>(sweep, lower, upper, step_bytes, flags));
  }
  static Steps& at(void* steps) { return *static_cast<Steps*>(steps); }

  Steps(Sweep& sweep, long lower, long upper, long step_bytes, int flags)
      : sweep_(sweep),
        lower_(lower),
        upper_(std::max(lower, upper)),
        step_bytes_(step_bytes),
        flags_(flags),
        is_reversed_once_(sweep.is_reversed_once()) {}

  /// Runs the whole loop. The body takes the carried values by reference, and gives whether there are more steps.
  template <class Body, class... Carried>
  void run(const Body& body, Carried&... carried) {
    auto* made = sweep_.make<Closure<Body, Carried...>>(body, carried...);
    closure_ = made;
    used_before_ = in_use();
    position_ = lower_;
    const auto first = static_cast<long>(std::min(kShortestStretch, budget() / 16));
    if (run_chunk(step_bytes_ > 0 ? first / step_bytes_ : 1, upper_)) run_rest();
    [[maybe_unused]] const Value* value = made->values;
    ((carried = read_as<Carried>(value++->bytes)), ...);
  }

  // For the body.
  long begin() const { return position_; }
  long end() const { return end_; }
  void end_chunk(void* tape, long reached) {
    last_ = ::new (sweep_.allocate(sizeof(Chunk))) Chunk{tape, std::exchange(position_, reached), reached, last_};
  }

  // For the reverse sweep.
  /// Given null, the last chunk.
  char* chunk_before(void* later) {
    Chunk* chunk = later != nullptr ? static_cast<Chunk*>(later)->earlier : last_;
    return reinterpret_cast<char*>(chunk != nullptr ? chunk : replay_earlier());
  }
  void end_reverse() {
    if (schedule_ != nullptr) end_replays();
  }

 private:
  friend class Schedule;
  friend class Snapshot;

  static constexpr std::size_t kCachedBytes = EBB_CACHED_TAPE_BYTES;
  /// A tape above this size, 250 MB, costs more in page faults than a second run of any loop does.
  static constexpr std::size_t kLargestCheapTape = kCachedBytes / 1000 * kCachedBytes / 400;
  /// A tape is not worth replacing unless it is this many times a checkpoint: 18.
  static constexpr std::size_t kLeastGain = kCachedBytes / 550'000;
  static constexpr std::size_t kShortestStretch = kCachedBytes / 40;

  /// A carried value, and how many of its bytes a replay must reproduce.
  struct Value {
    template <class Scalar>
    void set(Scalar value) {
      write_as(bytes, value);
      significant = std::is_pointer_v<Scalar> ? 0 : std::is_same_v<Scalar, long double> ? 10 : sizeof(Scalar);
    }

    char bytes[sizeof(long double)];
    std::size_t significant;
  };

  struct Runner {
    bool (*run)(Runner&);
    Value* first;
    std::size_t count;
  };

  template <class Body, class... Carried>
  struct Closure : Runner {
    explicit Closure(const Body& given, Carried... carried) : Runner{call, values, sizeof...(Carried)}, body(given) {
      save(carried...);
    }

    void save(Carried... carried) {
      [[maybe_unused]] Value* value = values;
      (value++->set(carried), ...);
    }

    // There is one copy of the body's code, so every run of a step rounds alike and takes the same branches.
    [[gnu::noinline]] static bool call(Runner& self) {
      return static_cast<Closure&>(self).call_with(std::index_sequence_for<Carried...>());
    }

    template <std::size_t... Index>
    [[gnu::always_inline]] bool call_with(std::index_sequence<Index...> /*indices*/) {
      return call_on(body, read_as<Carried>(values[Index].bytes)...);
    }

    // No store can change these copies, so they stay in registers.
    [[gnu::always_inline]] bool call_on(Body copy, Carried... carried) {
      const bool again = copy(carried...);
      save(carried...);
      return again;
    }

    Body body;
    Value values[sizeof...(Carried) + 1] = {};
  };

  bool is_counted() const { return upper_ != kUnknown; }
  std::size_t budget() const { return sweep_.workspace_->tape.budget(); }
  std::size_t in_use() const { return sweep_.workspace_->tape.in_use(sweep_.room_); }

  bool run_chunk(long steps, long limit) {
    end_ = position_ + std::min(std::max(steps, 1L), limit - position_);
    return closure_->run(*closure_);
  }

  inline void run_rest();
  inline Chunk* replay_earlier();
  inline void end_replays();

  Sweep& sweep_;
  long lower_;
  long upper_;
  long step_bytes_;
  int flags_;
  bool is_reversed_once_;
  long position_ = 0;
  long end_ = 0;
  std::size_t used_before_ = 0;
  Runner* closure_ = nullptr;
  Chunk* last_ = nullptr;
  class Schedule* schedule_ = nullptr;
};

}  // namespace ebb::detail
