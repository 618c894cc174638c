// valarray expressions, slices and masks.
// at: 0.7 -0.4 1.3
// value: 39.146626137529765
// gradient: 15.9406400304 1.46397898054 59.8783628961
#include <valarray>

double probe(const double* x) {
  const std::valarray<double> a(x, 3);
  std::valarray<double> b(1.5, 6);
  b[std::slice(0, 3, 2)] = std::exp(a) * a + 2.0;
  b[std::slice(1, 3, 2)] *= a.cshift(1);
  b[b < 0.0] = x[2] * x[2];
  return (b * b.shift(1)).sum() + b.max();
}
