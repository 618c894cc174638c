// An iterative symmetric eigensolver gives the extreme eigenvalues of a 3x3 matrix.
// at: 1.5 -0.25 2
// value: 3.3310374206000954
// gradient: -1.8332192272376995 -2.1564389365323278 -0.58754847310562353
// flags: -isystem /usr/include/eigen3
#include <Eigen/Eigenvalues>

double probe(const double* x) {
  Eigen::Matrix3d inertia;
  inertia << x[0], x[1], 0.3, x[1], x[2], 0.7, 0.3, 0.7, 4;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(inertia, Eigen::EigenvaluesOnly);
  return solver.eigenvalues()(2) / solver.eigenvalues()(0);
}
