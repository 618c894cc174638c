// Equal candidates tie, whether a vectorised loop computes them, or its remainder, or a call outside it. The vector
// and the scalar cos round 0.5 differently.
// at: 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5
// value: 6.143077933232609
// gradient: -3.355978770229421 0 0 0 0 0 0 0 0 0 0
#include <algorithm>
#include <cmath>
int count = 11;
double probe(const double* x) {
  double h[11] = {};
  for (int i = 0; i < count; ++i) h[i] = std::cos(x[i]);
  double largest = h[0];
  double smallest = h[0];
  double peeled = std::cos(x[0]);
  for (int i = 1; i < count; ++i) {
    largest = std::max(largest, h[i]);
    smallest = std::min(smallest, h[i]);
  }
  for (int i = 1; i < count; ++i) peeled = std::min(peeled, std::cos(x[i]));
  return largest + 2 * smallest + 4 * peeled + std::abs(h[1] - h[count - 1]);
}
