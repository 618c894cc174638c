// A generic lambda calls itself, a mutable one keeps state, and one returns another.
// at: 0.7 -0.4 1.3
// value: 0.10372843923097279
// gradient: 0.353969690033 -0.130399502466 -0.0691522928207
#include <cmath>

double probe(const double* x) {
  const auto power = [&](auto self, int n) -> double { return n == 0 ? 1 : x[0] * self(self, n - 1); };
  auto average = [sum = 0.0, count = 0](double t) mutable { return (sum += t) / ++count; };
  const auto shifted = [](double by) { return [by](double t) { return std::exp(t - by); }; };
  average(power(power, 3));
  auto copy = average;
  average(x[1]);
  return shifted(x[2])(average(x[2])) * copy(x[1] * x[1]);
}
