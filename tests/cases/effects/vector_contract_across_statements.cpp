// Equal products in separate statements cancel, in vectors too.
// at: 1 1
// value: 40
// gradient: 80 0
// flags: -O2 -mfma -mavx2 -ffp-contract=off
#include <vector>
std::vector<double> a(40, 0.1), b(40, 0.3), c(40, 0.1);
double probe(const double* x) {
  double s = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double p = a[i] * b[i];
    const double q = c[i] * b[i];
    const double gap = p - q;
    s += gap == 0 ? x[0] * x[0] : x[1];
  }
  return s;
}
