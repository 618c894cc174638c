// A sum that reaches floor keeps its order.
// at: 1 1
// value: 19
// gradient: 20 9
// flags: -mavx2
#include <cmath>
#include <vector>
std::vector<double> w(100, 0.1);
double probe(const double* x) {
  double total = 0, s = 0;
  for (std::size_t i = 0; i < w.size(); ++i) {
    total += w[i];
    s += w[i] * x[0] * x[0];
  }
  return std::floor(total) * x[1] + s;
}
