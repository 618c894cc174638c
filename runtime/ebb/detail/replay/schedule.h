// Where a loop takes its checkpoints, and how it is replayed. The number of steps need not be known.
//
// The loop runs in stretches. At the end of each, its tape is thrown away and a checkpoint is taken. A stretch is as
// large as all the checkpoints so far, so memory grows as the square root of the steps, and each step runs twice.
// When the checkpoints fill their part of the budget, each new one displaces another by the rule of Wang, Moin and
// Iaccarino ("Minimal repetition dynamic checkpointing", 2009), and replays take checkpoints of their own.
#pragma once

#include <ebb/detail/replay/snapshot.h>
#include <ebb/detail/replay/steps.h>

namespace ebb::detail {

class Schedule final : public Journal::Loop {
 public:
  /// Runs the loop on, with its whole tape kept for as long as that is the cheaper way.
  [[gnu::cold, gnu::noinline]] static void run_rest(Steps& steps) {
    const std::size_t room = steps.budget() - steps.used_before_;
    for (bool again = true; again;) {
      const auto done = static_cast<double>(steps.position_ - steps.lower_);
      const double step = static_cast<double>(steps.in_use() - steps.used_before_) / done;
      const bool is_counted = steps.upper_ != Steps::kUnknown;
      const double expected = step * (is_counted ? static_cast<double>(steps.upper_ - steps.lower_) : done);
      const auto most = static_cast<double>(std::min(room / 4, worth_keeping(steps, step)));
      if (expected > most && begin(steps, expected, room)) return steps.schedule_->record(step);
      again = steps.run_chunk(static_cast<long>(std::min(kGrowth * done, most / 4 / step)), steps.upper_);
    }
  }

  explicit Schedule(Steps& steps)
      : steps_(steps),
        journal_(Journal::of(steps.sweep_)),
        index_(journal_.loops_.size()),
        prefix_(steps.last_),
        room_(steps.budget() - steps.in_use()) {}

  /// The last chunk of the stretch before the one that has just been reversed.
  [[gnu::cold, gnu::noinline]] Steps::Chunk* replay_earlier() {
    if (later_ == nullptr) later_ = last_ ? last_.get() : first_.get();
    if (later_ == first_.get()) {
      Steps::Chunk* const prefix = prefix_;
      end_replays();
      return prefix;
    }
    if (!is_replayed_) start_replays();
    Steps::Chunk* const kept = steps_.last_;
    try {
      replay();
    } catch (...) {
      journal_.is_replaying_ = false;
      for (const auto& loop : journal_.loops_) static_cast<Schedule&>(*loop).come_back();
      throw;
    }
    return std::exchange(steps_.last_, kept);
  }

  /// Destroys this, unless the reverse sweep may run again.
  [[gnu::cold, gnu::noinline]] void end_replays() {
    if (std::exchange(is_replayed_, false)) discard_tape();
    come_back();
    later_ = nullptr;
    reached_.reset();
    if (!steps_.is_reversed_once_) return;
    Journal& journal = journal_;
    steps_.schedule_ = nullptr;
    journal.loops_.resize(index_);
    if (!journal.is_armed()) journal.disarm();
  }

 private:
  /// A chunk has at most this many times the steps that were measured for it.
  static constexpr double kGrowth = 8;

  struct Checkpoint {
    explicit Checkpoint(Steps& steps)
        : memory(steps.sweep_),
          carried(steps.closure_->first, steps.closure_->first + steps.closure_->count),
          position(steps.position_) {}

    Snapshot memory;
    std::vector<Steps::Value> carried;
    long position;
    unsigned level = 0;
  };

  // Steps over arrays are faster to run twice than to stream through memory. Those whose replay rests on trust
  // keep their tape for as long as the budget allows.
  static std::size_t worth_keeping(const Steps& steps, double step_bytes) {
    if ((steps.flags_ & Steps::kCallsStrangers) != 0) return steps.budget();
    const bool is_cheap = (steps.flags_ & Steps::kReplaysCheaply) != 0 && step_bytes >= Steps::kCachedBytes / 10'000;
    return is_cheap ? Steps::kCachedBytes : Steps::kLargestCheapTape;
  }

  // Checkpoints must fit, and must be much smaller than the tape that they replace unless that cannot be afforded.
  static bool begin(Steps& steps, double expected, std::size_t room) {
    Sweep& sweep = steps.sweep_;
    Journal& journal = Journal::of(sweep);
    const bool has_arguments = (steps.flags_ & Steps::kWritesArguments) != 0;
    std::size_t size = Snapshot::estimate(journal);
    // A pullback cannot look at its arguments later.
    if (has_arguments || !steps.is_reversed_once_)
      for (const Range& range : sweep.ranges().arguments()) size += has_arguments ? range.end - range.begin : 0;
    const double gain = expected > static_cast<double>(room) / 4 ? 2 : 18;
    if (expected < gain * static_cast<double>(size) || 4 * size > steps.budget() - steps.in_use()) return false;

    journal.has_been_armed_ = true;
    auto schedule = std::make_unique<Schedule>(steps);
    steps.schedule_ = schedule.get();
    journal.loops_.push_back(std::move(schedule));
    if (has_arguments)
      for (const Range& range : sweep.ranges().arguments()) {
        void* first = reinterpret_cast<void*>(range.begin);  // NOLINT(*-int-to-ptr)
        journal.touch(first, first, static_cast<long>(range.end - range.begin));
      }
    return true;
  }

  Checkpoint& top() { return stack_.empty() ? *first_ : *stack_.back(); }

  void mark_tape() {
    mark_ = steps_.sweep_.mark();
    loops_at_mark_ = journal_.loops_.size();
  }

  void discard_tape() {
    journal_.loops_.resize(loops_at_mark_);
    steps_.sweep_.rewind(mark_);
  }

  void record(double step_bytes) {
    step_bytes_ = step_bytes;
    first_ = std::make_unique<Checkpoint>(steps_);
    mark_tape();
    ++journal_.recorders_;
    advance(steps_.upper_, /*is_first_run=*/true);
    --journal_.recorders_;
    last_ = pop();
  }

  std::unique_ptr<Checkpoint> pop() {
    std::unique_ptr<Checkpoint> checkpoint;
    if (!stack_.empty()) checkpoint = remove(stack_.size() - 1);
    return checkpoint;
  }

  std::unique_ptr<Checkpoint> remove(std::size_t i) {
    std::unique_ptr<Checkpoint> checkpoint = std::move(stack_[i]);
    stack_.erase(stack_.begin() + static_cast<long>(i));
    stack_bytes_ -= checkpoint->memory.size();
    return checkpoint;
  }

  /// Runs from the top checkpoint to the target, or to the loop's end. The last stretch stays on the tape.
  [[gnu::cold, gnu::noinline]] void advance(long target, bool is_first_run) {
    steps_.last_ = nullptr;
    for (std::size_t start = steps_.in_use();;) {
      const std::size_t most =
          std::min(room_ / 8, is_first_run ? std::max(Steps::kShortestStretch, stack_bytes_) : room_);
      const std::size_t before = steps_.in_use();
      const long from = steps_.position_;
      const double wanted = std::min(static_cast<double>(std::min(most, Steps::kCachedBytes)) / 4 / step_bytes_,
                                     kGrowth * static_cast<double>(measured_));
      const bool again = steps_.run_chunk(static_cast<long>(wanted), target);
      const std::size_t now = steps_.in_use();
      largest_stretch_ = std::max(largest_stretch_, now - start);
      if (!again || steps_.position_ == target) return;
      measured_ = steps_.position_ - from;
      step_bytes_ = static_cast<double>(now - before) / static_cast<double>(measured_);
      if (now - start < most) continue;
      take_checkpoint();
      start = steps_.in_use();
    }
  }

  void take_checkpoint() {
    auto checkpoint = std::make_unique<Checkpoint>(steps_);
    checkpoint->memory.hold_cells(mark_, static_cast<std::uint32_t>(index_ + 1));
    discard_tape();
    steps_.last_ = nullptr;
    // Beside the stack there are the first and last checkpoints, the one being reached, the present, and the next.
    const std::size_t size = checkpoint->memory.size();
    const std::size_t reserved = 6 * size + journal_.charged_ + 5 * largest_stretch_ / 2;
    while (!stack_.empty() && (stack_bytes_ + size > room_ / 2 || stack_bytes_ + reserved > room_))
      displace(*checkpoint);
    stack_bytes_ += size;
    stack_.push_back(std::move(checkpoint));
  }

  // The latest checkpoint that is followed by one of a higher level goes. Failing that, the last is promoted.
  void displace(Checkpoint& added) {
    unsigned highest = added.level;
    for (std::size_t i = stack_.size(); i-- > 0;) {
      if (stack_[i]->level < highest) return static_cast<void>(remove(i));
      highest = stack_[i]->level;
    }
    added.level = pop()->level + 1;
  }

  void start_replays() {
    if (!journal_.is_in_past_) present_ = std::make_unique<Snapshot>(steps_.sweep_);
    journal_.is_in_past_ = is_replayed_ = true;
    mark_tape();
  }

  void replay() {
    discard_tape();
    top().memory.restore(steps_.sweep_);
    std::copy(top().carried.begin(), top().carried.end(), steps_.closure_->first);
    steps_.position_ = top().position;
    journal_.is_replaying_ = true;
    advance(later_->position, /*is_first_run=*/false);
    journal_.is_replaying_ = false;

    const auto is_same = [](const Steps::Value& a, const Steps::Value& b) {
      return std::memcmp(a.bytes, b.bytes, a.significant) == 0;
    };
    if (steps_.position_ != later_->position || !later_->memory.is_reached() ||
        !std::equal(later_->carried.begin(), later_->carried.end(), steps_.closure_->first, is_same))
      Journal::fail_replay();
    later_->memory.give_cells_back();
    reached_ = pop();
    later_ = reached_ ? reached_.get() : first_.get();
  }

  /// Leaves the program's memory as the forward sweep did, if it is this loop that has taken it back.
  void come_back() {
    if (!present_) return;
    present_->restore(steps_.sweep_);
    present_.reset();
    journal_.is_in_past_ = false;
  }

  Steps& steps_;
  Journal& journal_;
  std::size_t index_;     ///< Among the journal's loops.
  Steps::Chunk* prefix_;  ///< The chunks before the first checkpoint.
  std::size_t room_;      ///< What was left of the budget then.

  char* mark_ = nullptr;
  std::size_t loops_at_mark_ = 0;
  double step_bytes_ = 0;
  long measured_ = 1;
  std::size_t largest_stretch_ = 0;

  std::unique_ptr<Checkpoint> first_;
  std::vector<std::unique_ptr<Checkpoint>> stack_;
  std::size_t stack_bytes_ = 0;
  std::unique_ptr<Checkpoint> last_;  ///< Where the stretch that the first run leaves on the tape starts.
  std::unique_ptr<Checkpoint> reached_;
  Checkpoint* later_ = nullptr;  ///< Where the stretch that is being reversed starts.
  std::unique_ptr<Snapshot> present_;
  bool is_replayed_ = false;
};

inline void Steps::run_rest() { Schedule::run_rest(*this); }
inline Steps::Chunk* Steps::replay_earlier() { return schedule_->replay_earlier(); }
inline void Steps::end_replays() { schedule_->end_replays(); }

}  // namespace ebb::detail
