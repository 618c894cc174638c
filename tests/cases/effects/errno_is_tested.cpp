// A function that tests errno sees what the mathematics has set, although the value is not used.
// at: 2 -1
// value: 6
// gradient: 3 0
#include <cerrno>
#include <cmath>
double probe(const double* x) {
  double sum = 0;
  for (int i = 0; i < 2; ++i) {
    errno = 0;
    const double logarithm = std::log(x[i]);
    sum += errno == EDOM ? 2 * x[0] : std::exp(logarithm);
  }
  return sum;
}
