// A Huber loss, and the squares of a root and of a hypot, have their curvature at zero.
// at: 0 0 0
// value: 0
// gradient: 1 2 2
#include <ebb/ebb.h>

#include <cmath>

double huber(double r) {
  const double a = std::fabs(r);
  return a <= 1 ? a * a / 2 : a - 0.5;
}
double spring(double t) { return std::pow(std::sqrt(t * t), 2); }
double planar(double t) { return std::pow(std::hypot(t, 0.0), 2); }
double probe(const double* x) { return ebb::gradient<huber>(x[0]) + ebb::gradient<spring>(x[1]) + ebb::gradient<planar>(x[2]); }
