// The folds and scans of <numeric>.
// at: 0.7 -0.4 1.3
// value: 19.908030846741546
// gradient: 15.4796246293 17.435885698 14.5888800904
#include <functional>
#include <numeric>
#include <vector>

double probe(const double* x) {
  std::vector<double> a(6), b(6), c(6);
  std::iota(a.begin(), a.end(), x[0]);
  std::partial_sum(a.begin(), a.end(), b.begin(), [&](double sum, double t) { return sum * x[1] + t; });
  std::adjacent_difference(b.begin(), b.end(), c.begin());
  std::exclusive_scan(c.begin(), c.end(), a.begin(), x[2], std::multiplies<>());
  return std::inner_product(a.begin(), a.end(), b.rbegin(), 0.0) + std::reduce(c.begin(), c.end()) +
         std::transform_reduce(a.begin(), a.end(), 0.0, std::plus<>(), [](double t) { return t * t; });
}
