// The rotation vector is smooth at the identity, though its angle and its axis are not.
// at: 0 0 0
// value: 1
// gradient: 2 4 6
// flags: -isystem /usr/include/eigen3
#include <Eigen/Geometry>

double probe(const double* x) {
  const Eigen::AngleAxisd turn(Eigen::Quaterniond(1, x[0], x[1], x[2]).normalized());
  return 1 + turn.angle() * turn.axis().dot(Eigen::Vector3d(1, 2, 3));
}
