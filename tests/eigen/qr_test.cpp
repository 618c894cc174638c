// QR factorisations, in loops and by their rule.
// flags: -I/usr/include/eigen3
#include <Eigen/QR>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::expect_differences;
using cases::filled;
using cases::weigh;
using RowMatrix = Matrix<double, Dynamic, Dynamic, RowMajor>;

Index rows = 0;
Index cols = 0;

void expect_at_each_shape(const cases::Derivatives& f) {
  for (const auto& shape : {std::pair(3, 1), {11, 5}, {4, 6}, {20, 20}, {18, 25}, {83, 51}}) {
    std::tie(rows, cols) = shape;
    SCOPED_TRACE(testing::PrintToString(shape));
    expect_differences(f, cases::kUsualPoint, 1e-5, 1e-6);
  }
}

CASE_WITH(factors, expect_at_each_shape(f)) {
  const HouseholderQR<RowMatrix> qr(filled<RowMatrix>(x, rows, cols));
  const MatrixXd q = qr.householderQ();
  return weigh(qr.matrixQR()) + weigh(qr.hCoeffs()) + weigh(q);
}

CASE_WITH(pivoted_factors, expect_at_each_shape(f)) {
  const ColPivHouseholderQR<MatrixXd> qr(filled<MatrixXd>(x, rows, cols));
  const VectorXd y = qr.solve(filled<VectorXd>(x, rows, 1).reverse());
  return weigh(qr.matrixQR()) + weigh(y) + qr.maxPivot();
}

// Eigen reflects no column of a triangular matrix.
CASE_WITH(solves_with_triangular_matrix, expect_differences(f, {0, -0.4, 1.3})) {
  MatrixXd a = filled<MatrixXd>(x, 24, 20);
  for (Index j = 0; j < a.cols(); ++j) {
    a.col(j).tail(a.rows() - j - 1) *= x[0];
    a(j, j) += static_cast<double>(j % 2 == 0 ? 40 - j : j - 40);
  }
  const VectorXd b = filled<VectorXd>(x, 24, 1);
  const HouseholderQR<RowMatrix> qr(a);
  return weigh(VectorXd(qr.solve(b))) + weigh(VectorXd(a.colPivHouseholderQr().solve(b)));
}

CASE(solve_with_columns_of_zeros) {
  MatrixXd a = filled<MatrixXd>(x, 30, 20);
  a.middleCols(3, 2).setZero();
  return weigh(VectorXd(a.colPivHouseholderQr().solve(filled<VectorXd>(x, 30, 1).reverse())));
}

CASE_WITH(factors_with_column_of_zeros, cases::expect_undefined(f, {0, -0.4, 1.3})) {
  auto a = filled<RowMatrix>(x, 30, 20);
  a.col(0) *= x[0];
  return a.householderQr().matrixQR()(0, 0);
}

#if EIGEN_MAJOR_VERSION >= 5
CASE(determinants) {
  const auto determinant = [&](Index size) {
    const MatrixXd a = filled<MatrixXd>(x, size, size) / std::sqrt(static_cast<double>(size) / 4);
    return std::cbrt(a.colPivHouseholderQr().determinant() + a.householderQr().determinant() / 2);
  };
  return determinant(3) + determinant(4) + determinant(18) + determinant(19);
}

CASE_WITH(determinant_of_singular_matrix, expect_differences(f, {0, -0.4, 1.3})) {
  auto a = filled<MatrixXd>(x, 3, 3);
  a.col(0) *= x[0];
  return a.colPivHouseholderQr().determinant();
}
#endif

}  // namespace
