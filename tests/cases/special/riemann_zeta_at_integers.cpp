// The library returns constants at 0 and at the trivial zeros.
// at: 0 -2
// value: -0.5
// gradient: -0.918938533204673 -0.0304484570583933
#include <cmath>

double probe(const double* x) { return std::riemann_zeta(x[0]) + static_cast<double>(std::riemann_zetal(x[1])); }
