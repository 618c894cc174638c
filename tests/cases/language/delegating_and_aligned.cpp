// Constructors delegate, members have defaults that use one another, and the class is over-aligned on the heap.
// at: 0.7 -0.4 1.3
// value: 1.8640416282005154
// gradient: 0.554774294107 -1.82540863005 3.06689196333
#include <cmath>

struct alignas(64) Spring {
  double stiffness;
  double mass = 2 * stiffness;
  unsigned damped : 1;
  double frequency = std::sqrt(stiffness / (1 + mass));
  explicit Spring(double k) : stiffness(k), damped(0) {}
  Spring(double k, double damping) : Spring(k * k) {
    damped = 1;
    frequency -= damping;
  }
  explicit operator double() const { return damped ? frequency * mass : frequency; }
};

double probe(const double* x) {
  auto* springs = new Spring[2]{Spring(x[0]), {x[2], x[1]}};
  const double beat = static_cast<double>(springs[0]) * static_cast<double>(springs[1]);
  delete[] springs;
  return beat;
}
