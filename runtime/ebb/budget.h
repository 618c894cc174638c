// The one control over the memory that a derivative takes.
#pragma once

#include <ebb/detail/errors.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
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

/// The number after `key` at the start of a line of the file, times `unit`. Without one, there is no limit.
[[gnu::cold]] inline std::size_t limit_in(const char* path, const char* key, std::size_t unit) {
  std::size_t limit = 0;
  if (std::FILE* file = std::fopen(path, "r")) {
    char line[256];
    while (limit == 0 && std::fgets(line, sizeof line, file) != nullptr)
      if (std::strncmp(line, key, std::strlen(key)) == 0) limit = std::strtoull(line + std::strlen(key), nullptr, 10);
    static_cast<void>(std::fclose(file));
  }
  return limit != 0 ? limit * unit : ~std::size_t{0};
}

[[gnu::cold, gnu::noinline]] inline std::size_t default_tape_budget() {
  constexpr std::size_t kWhereUnknown = std::size_t{8} << 30U;
  std::size_t memory = limit_in("/proc/meminfo", "MemTotal:", 1024);
  if (memory == ~std::size_t{0}) memory = kWhereUnknown;
  for (const char* group : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    memory = std::min(memory, limit_in(group, "", 1));
  for (const char* resource : {"Max address space", "Max data size"})
    memory = std::min(memory, limit_in("/proc/self/limits", resource, 1));
  return memory / 2;
}

}  // namespace detail

/// The most bytes that one derivative may hold in its tape and its checkpoints. It starts as half of the memory that
/// the process may use.
inline std::size_t tape_budget() {
  std::size_t budget = detail::tape_budget.load(std::memory_order_relaxed);
  if (budget == 0) detail::tape_budget.compare_exchange_strong(budget, detail::default_tape_budget());
  return budget != 0 ? budget : detail::tape_budget.load();
}

/// Applies to each derivative that starts afterwards, on any thread. Long loops take checkpoints to stay within it.
inline void set_tape_budget(std::size_t bytes) {
  if (bytes == 0) throw std::invalid_argument("ebb::set_tape_budget: the budget must be at least one byte");
  detail::tape_budget = bytes;
}

}  // namespace ebb
