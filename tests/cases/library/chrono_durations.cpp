// Durations hold active counts, and convert between units.
// at: 0.7 -0.4 1.3
// value: -241.37931034482762
// gradient: -74.3162901308 603.448275862 145.659928656
#include <chrono>

double probe(const double* x) {
  using namespace std::chrono;
  const duration<double> step(x[0]);
  const duration<double, std::milli> total = step * x[2] + milliseconds(250);
  const auto started = steady_clock::now();
  const double rate = x[1] / total.count();
  return steady_clock::now() >= started ? rate * duration_cast<duration<double, std::micro>>(step).count() : 0;
}
