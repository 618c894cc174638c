// A solver throws from two calls deep, and the handler retries with a smaller step.
// at: 0.7 -0.4 1.3
// value: -7.6191276490239543
// gradient: 11.6586949151 -3.77425233951 -9.95457782971
#include <cmath>
#include <stdexcept>
#include <vector>

static double checked_log(double t) {
  if (t <= 0) throw std::domain_error("not positive");
  return std::log(t);
}

static double advance(double& work, double y, double step) {
  const std::vector<double> stages{y, y - step};
  work += y * step;
  return checked_log(stages[0]) + checked_log(stages[1]);
}

double probe(const double* x) {
  double work = 0, step = 3 * x[2];
  for (;;) {
    try {
      const double y = advance(work, x[0], step);
      return y * work + x[1];
    } catch (const std::domain_error&) {
      step *= 0.5 + 0.1 * x[1];
    }
  }
}
