// The gradient of the determinant of a singular matrix is its matrix of cofactors.
// at: 0 0 2 4
// value: 0
// gradient: 4 -2 0 0
// flags: -isystem /usr/include/eigen3
#include <Eigen/LU>

double probe(const double* x) { return Eigen::MatrixXd(Eigen::Map<const Eigen::MatrixXd>(x, 2, 2)).determinant(); }
