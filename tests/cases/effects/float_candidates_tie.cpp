// Floats that are computed beside doubles tie with those that are not.
// at: 1.375 1.375 1.375 1.375 1.375 1.375 1.375 1.375 1.375 1.375 1.375
// value: 2.94267917
// gradient: 0.583643124 0 0 0 0 0 0 0 0 0 0
// tolerance: 1e-6
#include <algorithm>
#include <cmath>
int count = 11;
double probe(const double* x) {
  float h[22] = {};
  for (int i = 0; i < count; ++i) h[i] = std::sin(static_cast<float>(x[i]));
  for (int i = 0; i < count; ++i) h[count + i] = static_cast<float>(x[count - 1 - i]);
  for (int i = count; i < 2 * count; ++i) h[i] = std::sin(h[i]);
  float largest = h[0];
  float smallest = h[0];
  for (int i = 1; i < 2 * count; ++i) {
    largest = std::max(largest, h[i]);
    smallest = std::min(smallest, h[i]);
  }
  return largest + 2 * smallest;
}
