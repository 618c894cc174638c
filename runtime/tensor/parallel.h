// Loops that use threads once they are long enough to gain by it.
#pragma once

#include <cstdint>
#include <functional>

namespace ebb::detail {

/// Below this many elements of work, waking a thread costs more than it saves.
inline constexpr double parallel_threshold = 1 << 16;

/// How many threads a loop started here would get: one inside another parallel loop.
int available_threads();

void run_on_threads(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body);

/// Calls `body(begin, end)` on ranges that cover `[0, count)`, where each item touches about `cost` elements.
/// The ranges depend only on the arguments and the thread count. An exception from `body` propagates.
template <class Body>
void parallel_for(std::int64_t count, std::int64_t cost, const Body& body) {
  if (static_cast<double>(count) * static_cast<double>(cost) >= parallel_threshold) {
    run_on_threads(count, std::cref(body));
  } else if (count > 0) {
    body(std::int64_t{0}, count);
  }
}

/// For a positive `divisor`.
constexpr std::int64_t divide_up(std::int64_t dividend, std::int64_t divisor) {
  return dividend == 0 ? 0 : ((dividend - 1) / divisor) + 1;
}

}  // namespace ebb::detail
