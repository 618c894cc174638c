// libstdc++'s checked containers and iterators.
// at: 3 2
// value: 11
// gradient: 3 4
// flags: -D_GLIBCXX_DEBUG
#include <vector>

double probe(const double* x) {
  const std::vector<double> values(x, x + 2);
  double sum = values[0] * values.back();
  for (const double value : values) sum += value;
  return sum;
}
