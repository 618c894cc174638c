// Eigen's factorisations and solves, small and large, and at the points where its algorithms take short cuts.
// flags: -I/usr/include/eigen3
// slow to compile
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

// Singular in each column in turn, then with all its pivots zero, and then in two columns at once.
void expect_at_singular_matrices(const cases::Derivatives& f) {
  for (const Index rows : {4, 18}) {
    size = rows;
    SCOPED_TRACE(rows);
    for (const double column : {0, 1, 3, -1})
      cases::expect_gradient(f, {0, 0, column}, cases::differences(f, {0, 0, column}, 1e-5), 1e-7);
    cases::Point gradient(3);
    const cases::Point twice_singular{0, 0, -2};
    EXPECT_EQ(f.reverse(twice_singular.data(), gradient.data(), 3), 0);
    EXPECT_EQ(gradient, cases::Point(3));
    EXPECT_EQ(cases::along_axis(f, twice_singular, 0).second, 0);
  }
}

MatrixXd singular(const double* x) {
  const long column = std::lround(x[2]);
  MatrixXd a = filled<MatrixXd>(cases::kUsualPoint.data(), size, size);
  if (column >= 0) a.col(column).setZero();
  if (column == -1) a.triangularView<Lower>().setZero();
  if (column == -1) a.diagonal<1>().array() += 2;
  if (column == -2) a.middleCols(1, 2).setZero();
  const double direction[] = {x[0], x[1], x[0] - x[1]};
  return a + filled<MatrixXd>(direction, size, size).transpose();
}

CASE_WITH(singular_determinant, expect_at_singular_matrices(f)) {
  const MatrixXd a = singular(x);
  return a.determinant() + 2 * a.fullPivLu().determinant();
}

CASE_WITH(factors_with_zero_column, expect_undefined(f, {0, 0})) {
  MatrixXd a(2, 2);
  a << x[0], 1, x[1], 1;
  return a.partialPivLu().matrixLU().diagonal().prod();
}

CASE_WITH(complex_determinant, expect_differences(f, {0.3, 1}), expect_differences(f, {0, 0})) {
  MatrixXcd a(2, 2);
  a << x[0], std::complex(1.0, 2.0), std::complex(x[1], x[0]), 3.0;
  return a.determinant().real();
}

Matrix3d nearly_diagonal(const double* x) {
  return (Matrix3d() << x[0], x[1], 0, x[1], x[2], x[1], 0, x[1], 5).finished();
}

CASE_WITH(eigenvectors_of_diagonal_matrix, expect_differences(f, {1, 0, 3}), cases::expect_arbitrary(f, {2, 0, 2})) {
  const Vector3d v = SelfAdjointEigenSolver<Matrix3d>(nearly_diagonal(x)).eigenvectors().col(0);
  return v(0) * (v(0) + v(1));
}

// At a tie it has no gradient, and falls at the rate of one along a shear in either direction.
void expect_one_sided(const cases::Derivatives& f) {
  const cases::Point at{2, 0, 2};
  cases::Point gradient(3);
  f.reverse(at.data(), gradient.data(), 3);
  EXPECT_TRUE(std::isnan(gradient[0]));
  EXPECT_NEAR(cases::along_axis(f, at, 0).second, 0, 1e-7);
  EXPECT_NEAR(cases::along_axis(f, at, 1).second, -1, 1e-7);
}

CASE_WITH(least_eigenvalue, expect_differences(f, {1, 0.5, 3}), expect_one_sided(f)) {
  return SelfAdjointEigenSolver<Matrix3d>().computeDirect(nearly_diagonal(x)).eigenvalues()(0);
}

CASE_WITH(simple_eigenvalue_beside_repeated_ones, expect_differences(f, {2, 0, 2}, 1e-4, 1e-7)) {
  const SelfAdjointEigenSolver<Matrix3d> solver(nearly_diagonal(x));
  return solver.eigenvalues()(2) + solver.eigenvectors()(1, 2) * solver.eigenvectors()(2, 2);
}

/// The eigenvalues at x = 0, the angle by which their vectors are turned, and the function of them.
Vector3d spectrum;
double tilt = 0;
int function = 0;

MatrixXd strained(const double* x) {
  const Matrix3d turn = AngleAxisd(tilt, Vector3d(2, 3, 6) / 7).toRotationMatrix();
  MatrixXd a(3, 3);
  a << x[0], x[1], x[2], x[1], x[0] - x[2], 2 * x[0], x[2], 2 * x[0], x[1];
  return a + turn * spectrum.asDiagonal() * turn.transpose();
}

double of_eigenvalue(double w) {
  switch (function) {
    case 0: return std::log(w);
    case 1: return std::exp(w);
    case 2: return std::sqrt(w);
    case 3: return std::pow(w, -1.5);
    default: return std::clamp(w, 0.1, 1.5);
  }
}

void expect_at_ties(const cases::Derivatives& f, int functions) {
  for (const Vector3d& values : {Vector3d(1, 1, 1), Vector3d(1, 1, 2), Vector3d(0.7, 3, 3)}) {
    for (const double angle : {0.0, 0.8}) {
      for (function = 0; function < functions; ++function) {
        spectrum = values;
        tilt = angle;
        SCOPED_TRACE(testing::Message() << values.transpose() << " turned by " << angle << ", function " << function);
        cases::expect_differences_at_tie(f, {0, 0, 0});
      }
    }
  }
}

void expect_exponential_at_zero(const cases::Derivatives& f) {
  spectrum.setZero();
  function = 1;
  cases::expect_differences_at_tie(f, {0, 0, 0});
}

CASE_WITH(function_of_matrix, expect_at_ties(f, 5), expect_exponential_at_zero(f)) {
  const SelfAdjointEigenSolver<MatrixXd> solver(strained(x));
  MatrixXd sum = MatrixXd::Zero(3, 3);
  for (Index i = 0; i < 3; ++i)
    sum += of_eigenvalue(solver.eigenvalues()(i)) * solver.eigenvectors().col(i) *
           solver.eigenvectors().col(i).transpose();
  return weigh(sum);
}

// These keep all their digits, even where the energy is at rest.
CASE_WITH(symmetric_function_of_eigenvalues, expect_at_ties(f, 4), spectrum.setOnes(), function = 0,
          cases::expect_gradient(f, {0, 0, 0}, {1, 0, 0}, 1e-12, 1)) {
  const SelfAdjointEigenSolver<MatrixXd> solver(strained(x));
  double energy = x[0];
  for (Index i = 0; i < 3; ++i) energy += 100 * std::pow(of_eigenvalue(solver.eigenvalues()(i)), 2);
  return energy;
}

CASE_WITH(roots_of_matrix, expect_at_ties(f, 1), spectrum.setOnes(), expect_differences(f, {0, 0, 0}, 1e-4, 3e-7)) {
  const SelfAdjointEigenSolver<MatrixXd> solver(strained(x));
  return weigh(solver.operatorSqrt()) + 3 * weigh(solver.operatorInverseSqrt());
}

}  // namespace
