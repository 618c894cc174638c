// p[1] of one iteration is p[0] of the next, so no p[0] can be read ahead.
// at: 1.3 0.7
// value: 1.6925920636114
// gradient: 0 0.891667057
// tolerance: 1e-6
#include <cmath>
#include <vector>
double probe(const double* x) {
  const int n = 40;
  std::vector<double> a(n + 1, 0.0);
  std::vector<double*> window;
  for (int i = 0; i < n; ++i) window.push_back(&a[i]);
  a[0] = x[0];
  for (int i = 0; i < n; ++i) {
    double* p = window[i];
    p[1] = std::sin(p[0]) + x[1];
  }
  return a[n];
}
