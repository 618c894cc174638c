// A decision is fused where its expression is, and nowhere else.
// at: 1
// value: 2
// gradient: 2
// flags: -mfma
#include <vector>
std::vector<double> a(40, 0.1), b(40, 0.3);
[[gnu::noinline]] bool cancels_as_written(double p, double q, double r) { return p * q - r == 0; }
double probe(const double* x) {
  const volatile double factor = a[0];  // g++ does not fuse a product that it can share with another statement.
  const volatile double rounded = factor * b[0];
  const double r = rounded;
  const bool expected = cancels_as_written(a[0], b[0], r);
  double agree = 0;
  for (std::size_t i = 0; i < a.size(); ++i) agree += (a[i] * b[i] - r == 0) == expected ? x[0] : 0;
  return agree / 20;
}
