// The eigenvalues of matrices that are not symmetric.
// flags: -I/usr/include/eigen3
#include <Eigen/Eigenvalues>

#include "../eigen/cases.h"

namespace {

using namespace Eigen;

// Some are real, and some come in complex pairs.
CASE(real_and_complex) {
  const VectorXcd values = cases::filled<MatrixXd>(x, 7, 7).eigenvalues();
  double sum = 0;
  for (const std::complex<double> value : values)
    sum += std::sin(value.real()) + value.imag() * value.imag() * value.real();
  return sum;
}

// The other eigenvalue is double and defective where x[0] is zero.
double extreme(const double* x, double sign) {
  MatrixXd a(3, 3);
  a << 1, 1, x[1], x[0], 1, 2, x[2], x[2], 3 + x[1];
  const EigenSolver<MatrixXd> solver(a);
  return (sign * solver.eigenvalues().real()).maxCoeff();
}

CASE_WITH(beside_a_defective_one, cases::expect_differences(f, {0, 0.5, 0})) { return extreme(x, 1); }
CASE_WITH(defective, cases::expect_undefined(f, {0, 0.5, 0})) { return extreme(x, -1); }

}  // namespace
