// Eigen's factorisations and solves, small and large, and at the points where its algorithms take short cuts.
// flags: -I/usr/include/eigen3
#include <Eigen/Dense>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::expect_differences;
using cases::expect_undefined;
using cases::filled;
using cases::weigh;
using RowMatrix = Matrix<double, Dynamic, Dynamic, RowMajor>;

/// The rows of the dynamic matrices: first few enough for loops, then enough for rules.
Index size = 0;

void expect_at_each_size(const cases::Derivatives& f) {
  for (const Index rows : {1, 5, 41}) {
    size = rows;
    SCOPED_TRACE(rows);
    expect_differences(f, cases::kUsualPoint, 1e-4, 1e-7);
  }
}

/// Far from singular, and with a diagonal that is in no order. Its lower or upper triangle is positive definite.
template <class Matrix>
Matrix dominant(const double* x) {
  Matrix a = filled<Matrix>(x, size, size);
  for (Index i = 0; i < size; ++i) a(i, i) += 14 + static_cast<double>(i * 7 % 11);
  return a;
}

CASE_WITH(triangular_solves, expect_at_each_size(f)) {
  const auto a = dominant<MatrixXd>(x);
  MatrixXd b = filled<MatrixXd>(x, size, size);
  b = a.triangularView<Upper>().solve(b);
  (a / 9).eval().triangularView<UnitLower>().solveInPlace<OnTheRight>(b);
  return weigh(b);
}

CASE_WITH(llt, expect_at_each_size(f)) {
  const LLT<MatrixXd> factor(dominant<MatrixXd>(x));
  const MatrixXd l = factor.matrixL();
  return weigh(l) + weigh(factor.solve(filled<MatrixXd>(x, size, 7)).eval());
}

CASE_WITH(ldlt, expect_at_each_size(f)) {
  const LDLT<MatrixXd, Upper> factor(dominant<MatrixXd>(x));
  const VectorXd y = factor.solve(filled<VectorXd>(x, size, 1));
  return factor.isPositive() ? weigh(y) + factor.vectorD().array().log().sum() : 0;
}

CASE_WITH(lu, expect_at_each_size(f)) {
  const RowMatrix a = dominant<RowMatrix>(x).colwise().reverse() / 19;
  const PartialPivLU<RowMatrix> factor(a);
  return factor.determinant() + weigh(factor.inverse().eval());
}

CASE_WITH(eigenvalues_and_vectors, expect_at_each_size(f)) {
  const SelfAdjointEigenSolver<MatrixXd> solver(dominant<MatrixXd>(x));
  return weigh(solver.eigenvalues()) + weigh(solver.eigenvectors().cwiseAbs2().eval());
}

CASE(closed_forms) {
  const auto a = filled<Matrix4d>(x);
  return weigh(a.inverse().eval()) + a.determinant() + weigh(a.topLeftCorner<2, 2>().inverse().eval());
}

CASE(fixed_size_solves) {
  const auto a = filled<Matrix3d>(x);
  const Matrix3d s = a * a.transpose() + Matrix3d::Identity();
  const Vector3d b(x[1], 1, x[2]);
  return weigh((s.llt().solve(b) + s.ldlt().solve(b) + a.fullPivLu().solve(b)).eval());
}

// Eigen skips the work for a zero on the right, and for a column that is already triangular.
CASE_WITH(solves_at_zeros, expect_differences(f, {0, 0, 2})) {
  MatrixXd a(3, 3);
  a << x[2], x[1], 1, x[0], -3, x[0], x[1], x[0], 1.5;
  const VectorXd b = Vector3d(x[0], 1, x[1]);
  return weigh((a.partialPivLu().solve(b) + a.householderQr().solve(b) + a.colPivHouseholderQr().solve(b)).eval());
}

CASE_WITH(factors_of_triangular_matrix, cases::expect_gradient(f, {0, 2}, {1.5, 1}, 1e-12)) {
  MatrixXd a(2, 2);
  a << x[1], 3, x[0], 0;
  // r(0, 0) is the norm of the first column, and r(0, 1) its product with the second over that.
  const MatrixXd r = a.householderQr().matrixQR();
  return r(0, 0) - r(1, 1);
}

CASE_WITH(determinant_with_zero_column, expect_undefined(f, {0, 0})) {
  MatrixXd a(2, 2);
  a << x[0], 1, x[1], 1;
  return a.determinant();
}

CASE_WITH(complex_determinant, expect_differences(f, {0.3, 1}), expect_undefined(f, {0, 0})) {
  MatrixXcd a(2, 2);
  a << x[0], std::complex(1.0, 2.0), std::complex(x[1], x[0]), 3.0;
  return a.determinant().real();
}

Matrix3d nearly_diagonal(const double* x) {
  return (Matrix3d() << x[0], x[1], 0, x[1], x[2], x[1], 0, x[1], 5).finished();
}

CASE_WITH(eigenvectors_of_diagonal_matrix, expect_differences(f, {1, 0, 3}), expect_undefined(f, {2, 0, 2})) {
  const Vector3d v = SelfAdjointEigenSolver<Matrix3d>(nearly_diagonal(x)).eigenvectors().col(0);
  return v(0) * (v(0) + v(1));
}

CASE_WITH(least_eigenvalue, expect_differences(f, {1, 0.5, 3}), expect_undefined(f, {2, 0, 2})) {
  return SelfAdjointEigenSolver<Matrix3d>().computeDirect(nearly_diagonal(x)).eigenvalues()(0);
}

CASE_WITH(simple_eigenvalue_beside_repeated_ones, expect_differences(f, {2, 0, 2}, 1e-4, 1e-7)) {
  const SelfAdjointEigenSolver<Matrix3d> solver(nearly_diagonal(x));
  return solver.eigenvalues()(2) + solver.eigenvectors()(1, 2) * solver.eigenvectors()(2, 2);
}

}  // namespace
