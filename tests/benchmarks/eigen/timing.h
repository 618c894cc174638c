// The least time of several functions, which take turns so that a busy machine slows all alike.
#pragma once

#include <algorithm>
#include <array>
#include <ctime>

/// In microseconds of processor time a call.
template <class... Functions>
std::array<double, sizeof...(Functions)> least_times(Functions... functions) {
  const auto time = [](auto& function, long calls) {
    const auto start = std::clock();
    for (long i = 0; i < calls; ++i) {
      function();
      asm volatile("" : : : "memory");
    }
    return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(calls);
  };
  long calls = 1;
  while ((time(functions, calls) + ...) * static_cast<double>(calls) < 4000) calls *= 2;
  std::array<double, sizeof...(Functions)> least;
  least.fill(1e300);
  for (int round = 0; round < 15; ++round) {
    double* next = least.data();
    ((*next = std::min(*next, time(functions, calls)), ++next), ...);
  }
  return least;
}
