// An unsigned counter that wraps round in every other iteration, as the state of a SplitMix generator does.
// at: 0.75 1.25 -0.5 2
// value: 33
// gradient: 16.75 12.75 15 22.5
#include <cstdint>

volatile int count = 40;

double probe(const double* x) {
  const int n = count;
  std::uint64_t state = 1;
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    state += 0x9e3779b97f4a7c15;
    sum += x[state >> 62] * x[i % 4];
  }
  return sum;
}
