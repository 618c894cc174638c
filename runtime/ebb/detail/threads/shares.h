// What the shares of a parallel loop keep to themselves while it runs, and hand on to the sweep when it ends. They do
// that in order, so nothing depends on which thread was faster.
#pragma once

#include <ebb/detail/replay/journal.h>
#include <ebb/detail/threads/increments.h>

#include <vector>

namespace ebb::detail {

struct alignas(kCacheLine) ShareState {
  /// An object, or a buffer, that was there before the loop and has ended in it.
  struct Ending {
    enum class Kind : std::uint8_t { Object, ObjectAndShadow, Shadow };

    void* address;
    Kind kind;
  };

  template <class T>
  Increments<T>& increments_of() {
    return std::get<Increments<T>>(increments);
  }

  template <class Visit>
  static void for_each_type(const Visit& visit) {
    visit(0.0F);
    visit(0.0);
    visit(0.0L);
  }

  void clear() {
    for_each_type([&](auto zero) { increments_of<decltype(zero)>().clear(); });
    made.clear();
    cells.clear();
    endings.clear();
    log.shrink_to(0);
    replayed = 0;
    // Only an exception leaves any out.
    if (objects.has_outstanding()) objects.clear();
    objects.release_all();
  }

  std::tuple<Increments<float>, Increments<double>, Increments<long double>> increments;
  Ranges made;
  Cells cells;
  Pile<Ending> endings;
  ShadowPool objects;
  BytePile log;
  std::size_t replayed = 0;  ///< Of the log.
};

/// A sweep runs one parallel loop at a time, so all of its loops use the same.
class Shares final : public Workspace::Extension {
 public:
  static Shares& start(Sweep& sweep, long count) {
    std::unique_ptr<Extension>& kept = sweep.workspace().shares;
    if (!kept) kept = std::make_unique<Shares>();
    auto& shares = static_cast<Shares&>(*kept);
    shares.reset();
    while (shares.all_.size() < static_cast<std::size_t>(count)) shares.all_.push_back(std::make_unique<ShareState>());
    shares.count_ = count;
    for (long i = 0; i < count; ++i) shares[i].cells.view(sweep.workspace().cells, shares.lock_);
    shares.journal_ = static_cast<Journal*>(sweep.workspace().journal.get());
    return shares;
  }

  /// While it is held, no other thread uses the sweep.
  SpinLock& lock() { return lock_; }

  long count() const { return count_; }
  ShareState& operator[](long share) const { return *all_[static_cast<std::size_t>(share)]; }

  bool is_replaying() const { return journal_ != nullptr && journal_->is_replaying(); }
  bool is_recording() const { return journal_ != nullptr && journal_->is_recording(); }

  void touch(void* one_end, void* other_end, long bytes) {
    if (journal_ == nullptr || !journal_->is_armed() || is_replaying()) return;
    const SpinLock::Held held(lock_);
    journal_->touch(one_end, other_end, bytes);
  }

  /// The journal has an entry for the loop only if some share has logged something, so the first to ask reads it.
  char* next_in_log(ShareState& share, std::size_t bytes) {
    if (!is_replaying()) return share.log.append(nullptr, bytes);
    if (share.replayed == 0) read_logs();
    if (share.replayed + bytes > share.log.bytes()) refuse_replay();
    return share.log.data() + std::exchange(share.replayed, share.replayed + bytes);
  }

  std::size_t bytes_to_add() const {
    std::size_t bytes = 0;
    for (long i = 0; i < count_; ++i)
      ShareState::for_each_type([&](auto zero) { bytes += (*this)[i].increments_of<decltype(zero)>().bytes(); });
    return bytes;
  }

  /// Does this share's part of adding the increments to their shadows.
  [[gnu::noinline]] void add_up(long share) const {
    ShareState::for_each_type([&](auto zero) {
      const auto of = [&](long other) -> auto& { return (*this)[other].increments_of<decltype(zero)>(); };
      of(share).add_up(share, count_, of);
    });
  }

  /// An object that one share has made may be where another has ended one.
  [[gnu::noinline]] void finish(Sweep& sweep) {
    for (long i = 0; i < count_; ++i) {
      for (const auto [address, kind] : (*this)[i].endings) {
        void* shadow = kind == ShareState::Ending::Kind::Shadow
                           ? address
                           : sweep.buffer_of(sweep.ranges().remove(address_of(address)));
        if (kind != ShareState::Ending::Kind::Object) sweep.release_shadow(shadow);
      }
    }
    for (long i = 0; i < count_; ++i)
      for (const auto& entry : (*this)[i].made.objects()) sweep.ranges().add(entry.second);
    if (is_recording()) write_logs();
    reset();
  }

  [[gnu::noinline]] void reset() noexcept override {
    for (long i = 0; i < count_; ++i) (*this)[i].clear();
    count_ = 0;
    has_read_logs_ = false;
  }

 private:
  void write_logs() const {
    if (std::all_of(all_.begin(), all_.end(), [](const auto& share) { return share->log.bytes() == 0; })) return;
    for (long i = 0; i < count_; ++i) {
      const BytePile& log = (*this)[i].log;
      write_as(journal_->next_in_log(sizeof(std::size_t)), log.bytes());
      if (log.bytes() > 0) std::memcpy(journal_->next_in_log(log.bytes()), log.data(), log.bytes());
    }
  }

  void read_logs() {
    const SpinLock::Held held(lock_);
    if (std::exchange(has_read_logs_, true)) return;
    for (long i = 0; i < count_; ++i) {
      const auto bytes = read_as<std::size_t>(journal_->next_in_log(sizeof(std::size_t)));
      (*this)[i].log.append(journal_->next_in_log(bytes), bytes);
    }
  }

  std::vector<std::unique_ptr<ShareState>> all_;
  long count_ = 0;
  Journal* journal_ = nullptr;
  bool has_read_logs_ = false;
  alignas(kCacheLine) SpinLock lock_;
};

}  // namespace ebb::detail
