// Inline assembly and atomics work on integers, beside the active values.
// at: 0.7 -0.4 1.3
// value: 47.100000000000009
// gradient: 7 -12 65
#include <atomic>

static std::atomic<int> g_evaluations;

double probe(const double* x) {
  g_evaluations.store(0);
  double total = 0;
  for (int i = 0; i < 3; ++i) {
    int index = i;
    asm volatile("" : "+r"(index) : : "memory");
    total += x[index] * x[index] * (g_evaluations.fetch_add(2, std::memory_order_relaxed) + 1);
  }
  int expected = 6;
  return g_evaluations.compare_exchange_strong(expected, 5) ? total * g_evaluations : 0;
}
