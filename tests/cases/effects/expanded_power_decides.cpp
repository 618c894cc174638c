// A power that sets a count of steps keeps the bits of pow.
// at: 2
// value: 10
// gradient: 5
#include <cmath>
double base = 10;
double probe(const double* x) {
  const double dt = std::pow(base, -2);
  const int steps = static_cast<int>(0.05 / dt);
  return steps * x[0];
}
