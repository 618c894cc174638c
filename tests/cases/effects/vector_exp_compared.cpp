// An exponential that is compared keeps the bits of the scalar function.
// at: 1
// value: 200
// gradient: 400
#include <cmath>
#include <vector>
std::vector<double> d, threshold;
const bool filled = [] {
  for (int i = 0; i < 200; ++i) { d.push_back(0.013 * i); threshold.push_back(std::exp(d.back())); }
  return true;
}();
double probe(const double* x) {
  double s = 0;
  for (std::size_t i = 0; i < d.size(); ++i)
    if (std::exp(d[i]) >= threshold[i]) s += x[0] * x[0];
  return s;
}
