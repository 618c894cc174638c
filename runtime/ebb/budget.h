// The one control over the memory that a derivative takes.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/sweep/memory_limit.h>

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <new>
#include <stdexcept>

namespace ebb {

/// A derivative needs more tape than its budget allows, or than the machine has.
class OutOfTape : public std::bad_alloc, public DerivativeError {
 public:
  /// `format` takes the two sizes.
  OutOfTape(const char* format, std::size_t wanted, std::size_t budget) {
    static_cast<void>(std::snprintf(message_, sizeof message_, format, wanted, budget));
  }
  const char* what() const noexcept override { return message_; }

 private:
  char message_[320] = {};
};

namespace detail {

/// Zero until it is set or first needed.
inline std::atomic<std::size_t> tape_budget{0};

}  // namespace detail

/// The most bytes that one derivative may hold in its tape, its checkpoints and the closures of its rules. It starts as
/// half of the memory that the process may use.
inline std::size_t tape_budget() {
  std::size_t budget = detail::tape_budget.load(std::memory_order_relaxed);
  if (budget == 0) detail::tape_budget.compare_exchange_strong(budget, detail::MemoryLimit().bytes() / 2);
  return budget != 0 ? budget : detail::tape_budget.load();
}

/// Applies to each derivative that starts afterwards, on any thread. Long loops take checkpoints to stay within it.
inline void set_tape_budget(std::size_t bytes) {
  if (bytes == 0) throw std::invalid_argument("ebb::set_tape_budget: the budget must be at least one byte");
  detail::tape_budget = bytes;
}

}  // namespace ebb
