// Loops that read the neighbours of the elements that they overwrite, in each direction. Some may run in lanes.
// at: 0.9 0.4 1.3
// value: 2.36750040613
// gradient: 18.381271405 29.258802405 4.1507216355
#include <algorithm>
#include <cmath>
#include <vector>

double probe(const double* x) {
  const int n = 23 + static_cast<int>(x[2]);
  std::vector<double> v(n);
  for (int i = 0; i < n; ++i) v[i] = std::sin(x[0] * i) + x[2];
  for (int t = n - 1; t > n - 4; --t)
    for (int i = 0; i < t; ++i) v[i] = std::max(x[1] * v[i + 1] + 0.5 * v[i], 0.7 * x[0]);
  for (int i = 0; i + 3 < n; ++i) v[i] = v[i + 3] * v[i + 1] * x[1];
  for (int i = n - 1; i > 1; --i) v[i] += x[1] * v[i - 1] * v[i - 2];
  for (int i = 2; i < n; ++i) v[i] -= 0.3 * v[i - 2] * x[1];
  for (int i = 0; i + 1 < n; ++i) {
    v[i + 1] *= x[0];
    v[i] += x[1] * v[i + 1];
  }
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += v[i] * v[i] / (i + 1);
  return sum;
}
