// Times several calls in turns, so that all of them meet the same noise.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace ebb::bench {

inline double processor_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

template <class Call>
double seconds_per_call(const Call& call, int repeats) {
  const double start = processor_seconds();
  for (int i = 0; i < repeats; ++i) {
    call();
    asm volatile("" : : : "memory");
  }
  return (processor_seconds() - start) / repeats;
}

/// The least time of each call, in seconds, over three rounds or half a second, whichever is longer.
template <class... Calls>
std::array<double, sizeof...(Calls)> race(int repeats, const Calls&... calls) {
  std::array<double, sizeof...(Calls)> least{};
  least.fill(HUGE_VAL);
  const double end = processor_seconds() + 0.5;
  for (int round = 0; round < 3 || processor_seconds() < end; ++round) {
    auto* next = least.data();
    ((*next = std::min(*next, seconds_per_call(calls, repeats)), ++next), ...);
  }
  return least;
}

}  // namespace ebb::bench
