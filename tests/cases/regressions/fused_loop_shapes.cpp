// Summing loops that tempt fusion: one whose iterations cannot be counted, and one with a recurrence whose last value
// is never used.
// at: 0.75 1.25 -0.5 2
// value: 29.9019737002859
// gradient: 5.63218700023 15.8230290308 0 24.9509868501
#include <cmath>

volatile unsigned count = 5;

double probe(const double* x) {
  const unsigned n = count;
  double sum = 0;
  double u = x[0];
  for (unsigned i = 0; i < n; ++i) {
    u = std::sin(u) * x[1];
    sum += u;
  }
  const double v = x[3];
  for (unsigned i = 0; i != n; ++i) sum += v;
  return v * sum;
}
