// Eigen takes these of |x|, and restores the sign.
// at: 0 0
// value: 0
// gradient: 0.5 0.5
// flags: -isystem /usr/include/eigen3
#include <unsupported/Eigen/SpecialFunctions>

double probe(const double* x) {
  return Eigen::numext::bessel_i1(x[0]) + Eigen::numext::bessel_i1e(static_cast<float>(x[1]));
}
