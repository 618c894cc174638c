// Function-local statics hold an active scratch vector, a table that is built on first use, and a counter.
// at: 0.7 -0.4 1.3
// value: 1.1152922436411392
// gradient: -0.0870399692013 0.149768266196 -0.703443762452
#include <cmath>
#include <vector>

static std::vector<double> make_nodes() { return {0.25, std::sqrt(0.5), 1.5}; }

static const std::vector<double>& nodes() {
  static const std::vector<double> table = make_nodes();
  return table;
}

static double smooth(const double* x, int& calls_seen) {
  static thread_local std::vector<double> scratch(3);
  static int calls = 0;
  calls_seen = ++calls;
  for (int i = 0; i < 3; ++i) scratch[i] = std::sin(x[i] * nodes()[i]);
  return scratch[0] * scratch[1] + scratch[2];
}

double probe(const double* x) {
  const double constants[] = {1, 2, 3};
  int first = 0, second = 0, third = 0;
  const double a = smooth(x, first);
  const double b = smooth(constants, second);
  return a * b + smooth(x, third) * (third - first);
}
