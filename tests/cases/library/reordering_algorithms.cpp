// Algorithms that move values about: stable sorts, partitions, rotations, merges and selections.
// at: 0.7 -0.4 1.3
// value: -16.923961133442987
// gradient: 5.69216732637 0.867297547463 1.81720674673
// flags: -Wno-deprecated-declarations
#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

double probe(const double* x) {
  std::vector<double> values;
  int n = 0;
  std::generate_n(std::back_inserter(values), 20, [&] { return ++n, n * 7 % 20 - 10 + 0.3 * std::sin(n * x[n % 3]); });
  std::stable_sort(values.begin(), values.begin() + 10);
  std::partial_sort(values.begin() + 10, values.end(), values.end());
  std::inplace_merge(values.begin(), values.begin() + 10, values.end());
  std::rotate(values.begin(), values.begin() + 7, values.end());
  std::stable_partition(values.begin(), values.end(), [](double t) { return t > 2.5; });
  double total = 0;
  for (const double t : values) total = 0.8 * total + t;
  std::nth_element(values.begin(), values.begin() + 5, values.end());
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return total + values[5] * *low / *high;
}
