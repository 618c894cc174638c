// A fixed 3x3 matrix is inverted repeatedly in a loop, and its determinant is taken.
// at: 1.5 -0.25 2
// value: 14.105872640893788
// gradient: 11.658473716933903 -0.26993685666010153 0.2726925888383957
// flags: -isystem /usr/include/eigen3
#include <Eigen/Core>
#include <Eigen/LU>

double probe(const double* x) {
  Eigen::Matrix3d m;
  m << x[0], x[1], 0, 0.5, x[2], x[1], x[1], 1, 3;
  for (int i = 0; i < 2; ++i) m = (m.inverse() + x[0] * Eigen::Matrix3d::Identity()).eval();
  return m.trace() + m.determinant();
}
