// Counts against the tape budget the memory that the objects on a tape keep alive.
#pragma once

#include <ebb/detail/sweep/pile.h>

namespace ebb::detail {

/// Storage that is shared, as a tensor's is, belongs to the program for as long as the program has it too. It is
/// charged once, when all its owners are found to be on the tape.
class Holdings {
 public:
  /// The bytes of the storage behind an owner, if that has no more owners than these. Otherwise zero.
  using Weigh = std::size_t (*)(const void* owner, long owners);

  explicit Holdings(Tape& tape) : tape_(tape) {}

  /// Memory that only the tape has.
  void add(std::size_t bytes) {
    if (bytes == 0) return;
    tape_.charge(bytes);
    charged_ += bytes;
  }

  /// `owner` must last as long as the forward sweep. Zero `bytes` are an unknown number.
  [[gnu::noinline]] void share(const void* storage, std::size_t bytes, const void* owner, Weigh weigh) {
    if (storage == nullptr) return;
    shares_.push({storage, owner, weigh, 1});
    unsettled_ += bytes != 0 ? bytes : tape_.budget() / kRounds / kRounds;
    if (unsettled_ >= tape_.budget() / kRounds && shares_.size() > settled_ + settled_ / kRounds) settle();
  }

  /// For an owner that has `use_count()`, `bytes()` and `as<T>()`.
  template <class Buffer>
  void share(const Buffer& buffer) {
    share(buffer.template as<char>(), buffer.bytes(), &buffer, [](const void* owner, long owners) {
      const auto& known = *static_cast<const Buffer*>(owner);
      return known.use_count() <= owners ? known.bytes() : 0;
    });
  }

  void clear() {
    tape_.refund(std::exchange(charged_, 0));
    shares_.clear();
    settled_ = unsettled_ = 0;
  }

 private:
  /// The shares are looked through each time that this part of the budget may have been added, so most sweeps never do.
  static constexpr std::size_t kRounds = 32;

  struct Share {
    const void* storage;
    const void* owner;
    Weigh weigh;
    long owners;  ///< On the tape.
  };

  [[gnu::cold, gnu::noinline]] void settle() {
    AddressIndex places;
    std::size_t distinct = 0;
    for (const Share& share : shares_) {
      const auto address = reinterpret_cast<std::uintptr_t>(share.storage);
      if (const std::size_t found = places.find(address)) {
        shares_[found - 1].owners += share.owners;
      } else {
        places.set(address, distinct);
        shares_[distinct++] = share;
      }
    }
    std::size_t total = 0;
    settled_ = unsettled_ = 0;
    for (std::size_t i = 0; i < distinct; ++i) {
      const std::size_t bytes = shares_[i].weigh(shares_[i].owner, shares_[i].owners);
      if (bytes == 0) shares_[settled_++] = shares_[i];
      total += bytes;
    }
    shares_.truncate(settled_);
    add(total);
  }

  Tape& tape_;
  Pile<Share> shares_;         ///< Those that have not been charged.
  std::size_t settled_ = 0;    ///< So many of them were the program's when they were last looked through.
  std::size_t unsettled_ = 0;  ///< The bytes of the others.
  std::size_t charged_ = 0;
};

}  // namespace ebb::detail
