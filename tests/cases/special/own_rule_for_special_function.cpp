// A user's rule for a library's special function takes the place of Ebb's, and is no second rule.
// at: 0 0
// value: -0.5
// gradient: 7 0.5
#include <ebb/rule.h>

#include <cmath>

[[derivative_of(std::riemann_zeta<double>)]] inline auto own_rule(double s) {
  return ebb::with_pullback(std::riemann_zeta(s), [](double v) { return 7 * v; });
}

double probe(const double* x) { return std::riemann_zeta(x[0]) + std::cyl_bessel_j(1, x[1]); }
