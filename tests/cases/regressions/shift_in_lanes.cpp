// A shift in lanes, whose amount is of a narrower type than its value.
// at: 0.25 1.25
// value: 36.5831476365755
// gradient: -35.7882420273 29.2665181093
#include <cmath>
#include <cstdint>

volatile int count = 43;

double probe(const double* x) {
  const int n = count;
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += std::sin(x[0] * static_cast<double>(static_cast<std::uint64_t>(i) >> 2));
  return sum * x[1];
}
