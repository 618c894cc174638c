// A C array grows by realloc as active values are appended.
// at: 0.7 -0.4 1.3
// value: -0.49911999999999979
// gradient: -3.16 0.6994 -1.4528
#include <cstdlib>

double probe(const double* x) {
  double* values = nullptr;
  std::size_t capacity = 0;
  for (std::size_t n = 0; n < 9; ++n) {
    if (n == capacity) {
      capacity = 2 * capacity + 1;
      values = static_cast<double*>(std::realloc(values, capacity * sizeof(double)));
    }
    values[n] = x[n % 3] * (n < 2 ? 1 : values[n - 2] + values[n / 2]);
  }
  const double result = values[8] + values[0];
  std::free(values);
  return result;
}
