// A normalised axis and an angle make a quaternion that rotates a vector, followed by a cross product.
// at: 0.5 -0.25 1.2
// value: 3.8812142225577793
// gradient: 3.0308375096973283 7.7335408141348152 -7.4267787011910631
// flags: -isystem /usr/include/eigen3
#include <Eigen/Geometry>

double probe(const double* x) {
  const Eigen::Vector3d axis(x[0], x[1], x[2]), arm(1, 2, x[0]);
  const Eigen::Quaterniond turn(Eigen::AngleAxisd(axis.norm(), axis.normalized()));
  const Eigen::Vector3d moved = (turn * turn) * arm;
  return moved.cross(arm).norm() + moved.z();
}
