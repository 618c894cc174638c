// Where a loop takes its checkpoints, and how it is replayed. The number of steps need not be known.
//
// The loop runs in stretches. At the end of each, its tape is thrown away and a checkpoint is taken. A stretch is about
// as large as all the checkpoints, so memory grows as the square root of the steps, and each step runs twice.
// When the checkpoints fill their part of the budget, each new one displaces another by the rule of Wang, Moin and
// Iaccarino ("Minimal repetition dynamic checkpointing", 2009), and replays take checkpoints of their own.
#pragma once

#include <ebb/detail/replay/snapshot.h>

#include <cmath>

namespace ebb::detail {

class Schedule final : public Journal::Link {
 public:
  /// Runs the loop on, with its whole tape kept for as long as that is the cheaper way.
  [[gnu::cold, gnu::noinline]] static void run_rest(Steps& steps) {
    const std::size_t room = steps.budget() - steps.used_before_;
    for (bool again = true; again;) {
      const auto done = static_cast<double>(steps.position_ - steps.lower_);
      const double step = static_cast<double>(steps.in_use() - steps.used_before_) / done;
      const double expected = step * (steps.is_counted() ? static_cast<double>(steps.upper_ - steps.lower_) : done);
      const auto most = static_cast<double>(std::min(room / 4, worth_keeping(steps, step)));
      if (expected > most && begin(steps, expected, room)) return steps.schedule_->record(step, expected);
      again = steps.run_chunk(static_cast<long>(std::min(kGrowth * done, most / 4 / step)), steps.upper_);
    }
  }

  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  [[gnu::cold]] ~Schedule() override {
    for (Link** list : {&stack_, &last_, &reached_, &present_}) give_back(*list);
  }

  /// The last chunk of the stretch before the one that has just been reversed.
  [[gnu::cold, gnu::noinline]] Steps::Chunk* replay_earlier() {
    if (later_ == nullptr) later_ = last_ != nullptr ? static_cast<Snapshot*>(last_) : first_;
    if (later_ == first_) {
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
      for (Link* loop = journal_.loops_; loop != nullptr; loop = loop->earlier)
        static_cast<Schedule*>(loop)->come_back();
      throw;
    }
    return std::exchange(steps_.last_, kept);
  }

  /// Destroys this, unless the reverse sweep may run again.
  [[gnu::cold, gnu::noinline]] void end_replays() {
    if (std::exchange(is_replayed_, false)) discard_tape();
    come_back();
    later_ = nullptr;
    give_back(reached_);
    if (!steps_.is_reversed_once_) return;
    steps_.schedule_ = nullptr;
    earlier != nullptr ? Journal::drop(journal_.loops_, earlier) : journal_.disarm();
  }

 private:
  /// A chunk has at most this many times the steps that were measured for it.
  static constexpr double kGrowth = 8;

  explicit Schedule(Steps& steps)
      : steps_(steps),
        journal_(Journal::of(steps.sweep_)),
        prefix_(steps.last_),
        room_(steps.budget() - steps.in_use()) {
    earlier = std::exchange(journal_.loops_, this);
    number_ = earlier != nullptr ? static_cast<Schedule*>(earlier)->number_ + 1 : 1;
  }

  // Steps over arrays are faster to run twice than to stream through memory. Those whose replay rests on trust
  // keep their tape for as long as the budget allows.
  static std::size_t worth_keeping(const Steps& steps, double step_bytes) {
    if ((steps.flags_ & kCallsStrangers) != 0) return steps.budget();
    const bool is_cheap = (steps.flags_ & kReplaysCheaply) != 0 && step_bytes >= Steps::kCachedBytes / 10'000;
    return is_cheap ? Steps::kCachedBytes : Steps::kLargestCheapTape;
  }

  // Checkpoints must fit, and must be much smaller than the tape that they replace unless that cannot be afforded.
  static bool begin(Steps& steps, double expected, std::size_t room) {
    Sweep& sweep = steps.sweep_;
    Journal& journal = Journal::of(sweep);
    const bool has_arguments = (steps.flags_ & kWritesArguments) != 0;
    std::size_t size = Snapshot::estimate(journal);
    // The ranges are found on demand, and a pullback cannot look at its arguments later.
    if (!steps.is_reversed_once_) sweep.ranges();
    if (has_arguments)
      for (const Range& range : sweep.ranges().arguments()) size += 2 * (range.end - range.begin);
    const double gain = expected > static_cast<double>(room) / 4 ? 2 : Steps::kLeastGain;
    if (expected < gain * static_cast<double>(size) || 4 * size > steps.budget() - steps.in_use()) return false;

    journal.has_been_armed_ = true;
    steps.schedule_ = new Schedule(steps);
    if (has_arguments)
      for (const Range& range : sweep.ranges().arguments()) journal.save_originals(range.begin, range.end);
    return true;
  }

  [[gnu::noinline]] static void give_back(Link*& list) {
    while (list != nullptr) Snapshot::give_back(list);
  }

  void mark_tape() {
    mark_ = steps_.sweep_.mark();
    loops_at_mark_ = journal_.loops_;
  }

  [[gnu::noinline]] void discard_tape() {
    Journal::drop(journal_.loops_, loops_at_mark_);
    steps_.sweep_.rewind(mark_);
  }

  void record(double step_bytes, double expected) {
    step_bytes_ = step_bytes;
    first_ = &Snapshot::take(steps_, stack_);
    // A stretch runs over by a part of a chunk, and the first run's last chunk stays beside it.
    if (steps_.is_counted())
      even_stretch_ = static_cast<std::size_t>(std::sqrt(expected * static_cast<double>(first_->size()) / 1.5));
    mark_tape();
    ++journal_.recorders_;
    advance(steps_.upper_, /*is_first_run=*/true);
    --journal_.recorders_;
    if (stack_ != first_) pop(last_);
  }

  void pop(Link*& to) {
    stack_bytes_ -= static_cast<Snapshot*>(stack_)->size();
    to = std::exchange(stack_, std::exchange(stack_->earlier, nullptr));
  }

  /// Runs from the top checkpoint to the target, or to the loop's end. The last stretch stays on the tape.
  [[gnu::cold, gnu::noinline]] void advance(long target, bool is_first_run) {
    steps_.last_ = nullptr;
    for (std::size_t start = steps_.in_use();;) {
      const std::size_t best = std::max(Steps::kShortestStretch, even_stretch_ != 0 ? even_stretch_ : stack_bytes_);
      const std::size_t most = std::min(room_ / 8, is_first_run ? best : room_);
      const std::size_t before = steps_.in_use();
      const long from = steps_.position_;
      const auto length =
          static_cast<long>(std::min(static_cast<double>(std::min(most, Steps::kCachedBytes)) / 4 / step_bytes_,
                                     kGrowth * static_cast<double>(measured_)));
      const bool again = steps_.run_chunk(length, target);
      const std::size_t now = steps_.in_use();
      largest_stretch_ = std::max(largest_stretch_, now - start);
      if (!again || steps_.position_ == target) return;
      measured_ = steps_.position_ - from;
      step_bytes_ = static_cast<double>(now - before) / static_cast<double>(measured_);
      // The first run's last stretch stays beside all the replays, so it is kept short.
      const bool is_near_end = is_first_run && target - steps_.position_ <= measured_ && now - start > most / 8;
      if (now - start < most && !is_near_end) continue;
      take_checkpoint();
      start = steps_.in_use();
    }
  }

  void take_checkpoint() {
    Snapshot& added = Snapshot::take(steps_, stack_);
    added.hold_cells(mark_, number_);
    discard_tape();
    steps_.last_ = nullptr;
    stack_bytes_ += added.size();
    // Beside the stack there are the first and last checkpoints, the one being reached, the present, and the next.
    const std::size_t reserved = 5 * added.size() + journal_.charged_ + 5 * largest_stretch_ / 2;
    while (added.earlier != first_ && (stack_bytes_ > room_ / 2 || stack_bytes_ + reserved > room_)) displace(added);
  }

  // The latest checkpoint that is followed by one of a higher level goes. Failing that, the last is promoted.
  void displace(Snapshot& added) {
    const auto at = [](Link* link) { return static_cast<Snapshot*>(link); };
    Snapshot* later = &added;
    while (later->earlier != first_ && at(later->earlier)->level >= later->level) later = at(later->earlier);
    if (later->earlier == first_) {
      later = &added;
      added.level = at(added.earlier)->level + 1;
    }
    stack_bytes_ -= at(later->earlier)->size();
    Snapshot::give_back(later->earlier);
  }

  void start_replays() {
    if (!journal_.is_in_past_) Snapshot::take(steps_, present_);
    journal_.is_in_past_ = is_replayed_ = true;
    mark_tape();
  }

  void replay() {
    discard_tape();
    static_cast<Snapshot*>(stack_)->restore(steps_);
    journal_.is_replaying_ = true;
    advance(later_->position(), /*is_first_run=*/false);
    journal_.is_replaying_ = false;
    if (!later_->is_reached(steps_)) refuse_replay();
    later_->give_cells_back();
    give_back(reached_);
    later_ = static_cast<Snapshot*>(stack_);
    if (later_ != first_) pop(reached_);
  }

  /// Leaves the program's memory as the forward sweep did, if it is this loop that has taken it back.
  [[gnu::cold, gnu::noinline]] void come_back() {
    if (present_ == nullptr) return;
    static_cast<Snapshot*>(present_)->restore(steps_);
    give_back(present_);
    journal_.is_in_past_ = false;
  }

  Steps& steps_;
  Journal& journal_;
  std::uint32_t number_;  ///< Among the journal's loops, from one.
  Steps::Chunk* prefix_;  ///< The chunks before the first checkpoint.
  std::size_t room_;      ///< What was left of the budget then.

  char* mark_ = nullptr;
  Link* loops_at_mark_ = nullptr;
  double step_bytes_ = 0;
  long measured_ = 1;
  std::size_t even_stretch_ = 0;  ///< The best size of one, if the steps are counted.
  std::size_t largest_stretch_ = 0;

  // Lists of snapshots. Only the stack has more than one.
  Link* stack_ = nullptr;
  Link* last_ = nullptr;  ///< Where the stretch that the first run leaves on the tape starts.
  Link* reached_ = nullptr;
  Link* present_ = nullptr;
  Snapshot* first_ = nullptr;    ///< The bottom of the stack.
  Snapshot* later_ = nullptr;    ///< Where the stretch that is being reversed starts.
  std::size_t stack_bytes_ = 0;  ///< Above the first.
  bool is_replayed_ = false;
};

inline void Steps::run_rest() { Schedule::run_rest(*this); }
inline Steps::Chunk* Steps::replay_earlier() { return schedule_->replay_earlier(); }
inline void Steps::end_replays() { schedule_->end_replays(); }

}  // namespace ebb::detail
