// The logarithm of diag(1, 1, 2) under shear, where log(1) hides the eigenvectors.
// at: 0
// value: 1
// gradient: 1
// tolerance: 1e-7
// flags: -isystem /usr/include/eigen3
#include <Eigen/Eigenvalues>

double probe(const double* x) {
  Eigen::Matrix3d stretch;
  stretch << 1, x[0], 0, x[0], 1, 0, 0, 0, 2;
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> s(stretch);
  const Eigen::Vector3d logs = s.eigenvalues().array().log();
  const Eigen::Matrix3d strain = s.eigenvectors() * logs.asDiagonal() * s.eigenvectors().transpose();
  return 1 + strain(0, 1);
}
