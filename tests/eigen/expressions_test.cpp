// Eigen's coefficient-wise expressions, views and reductions.
// flags: -I/usr/include/eigen3
// slow to compile
#include <Eigen/Core>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::filled;
using cases::weigh;
using RowMatrix = Matrix<double, Dynamic, Dynamic, RowMajor>;

CASE(comma_initialiser_and_blocks) {
  Matrix4d m;
  const Matrix2d corner = filled<Matrix2d>(x);
  m << corner, corner.transpose() * x[2], Vector2d(x[0], 1).asDiagonal().toDenseMatrix(), Matrix2d::Constant(x[1]);
  m.block<2, 2>(1, 1) += m.topRightCorner<2, 2>().eval();
  m.col(3) = m.row(0).transpose().eval();
  m.transpose().bottomRows(1) *= x[0];
  m.diagonal().array() -= x[1];
  return weigh(m);
}

CASE(coefficient_wise_math) {
  const ArrayXd a = filled<ArrayXd>(x, 9, 1);
  const ArrayXd positive = a.square() + 0.5;
  const ArrayXd b = a.sin() * a.exp() + positive.log() / positive.sqrt() + a.tanh() - positive.pow(x[0]) + a.cube() +
                    positive.rsqrt() + positive.inverse() + a.logistic() + a.abs() + positive.log1p() + a.atan();
  return weigh(b);
}

CASE_WITH(single_precision, cases::expect_differences(f, cases::kUsualPoint, 1e-2, 1e-3)) {
  const Array4f a = filled<Array4d>(x).cast<float>();
  return (a.tanh() + a.logistic() + (a.square() + 1).sqrt()).matrix().norm();
}

CASE(select_and_bounds) {
  const ArrayXXd a = filled<ArrayXXd>(x, 4, 3);
  return weigh(((a > 0.1).select(a * a, x[1] * a) + a.max(0.2) + a.min(a.reverse()) + a.sign() * x[2]).eval());
}

CASE(broadcasting) {
  MatrixXd m = filled<MatrixXd>(x, 5, 3);
  m.rowwise() -= m.colwise().mean().eval();
  m.array().colwise() *= m.rowwise().norm().array().eval();
  return weigh((m.colwise().normalized() + m.col(0).replicate(1, 3)).eval()) + m.rowwise().maxCoeff().sum();
}

CASE(reductions) {
  const RowMatrix m = filled<RowMatrix>(x, 3, 3);
  Index row = 0;
  Index col = 0;
  const double least = m.minCoeff(&row, &col);
  return m.sum() + m.prod() + m.mean() * m.trace() + least * m(col, row) + m.maxCoeff() + m.lpNorm<1>() +
         m.lpNorm<3>() + m.lpNorm<Infinity>() + m.stableNorm() + m.rightCols(2).squaredNorm() + m.row(0).dot(m.col(1));
}

CASE(auto_expressions) {
  Vector3d a(x[0], x[1], x[2]);
  const Vector3d b(1, x[0], 2);
  const auto lazy = 2 * a + b.cwiseProduct(a);
  const double before = lazy.squaredNorm();
  auto tail = a.tail<2>();
  tail *= x[1];
  return before + lazy.sum();
}

void scale(Ref<MatrixXd> m, const Ref<const VectorXd>& by) { m = by.asDiagonal() * m; }

CASE(maps_and_refs) {
  double buffer[12];
  for (int i = 0; i < 12; ++i) buffer[i] = cases::element(x, i, 1);
  Map<MatrixXd> m(buffer, 4, 3);
  scale(m.topRows(3), Map<const Vector3d>(x));
  scale(m.bottomRows(3), m.row(0).transpose() * 2);
  Map<VectorXd, 0, InnerStride<2>>(buffer, 6) *= x[1];
  return weigh(Map<const Matrix<double, 2, 6, RowMajor>>(buffer));
}

CASE(resizing_and_moving) {
  MatrixXd m = filled<MatrixXd>(x, 2, 3);
  m.conservativeResize(NoChange, 4);
  m.col(3) = m.col(0) * x[2];
  m.transposeInPlace();
  MatrixXd other;
  for (int i = 1; i < 4; ++i) other = m.topRows(i) * x[1];
  m.swap(other);
  m.row(0).swap(m.row(2));
  std::vector<MatrixXd> kept{m};
  kept.push_back(std::move(other));
  return weigh(kept[0]) + weigh(kept[1]);
}

CASE(slices_and_functors) {
  const MatrixXd m = filled<MatrixXd>(x, 4, 4);
  const std::vector<int> rows{3, 0, 0};
  const double gain = x[1];
  const MatrixXd picked = m(rows, seq(1, indexing::last, 2)).unaryExpr([gain](double v) { return std::sin(gain * v); });
  double sum = VectorXd::LinSpaced(5, x[0], x[2]).squaredNorm();
  for (const double v : m.reshaped(8, 2).col(1)) sum += v * v;
  return sum + weigh(picked);
}

CASE(small_products) {
  const auto a = filled<Matrix<double, 2, 3, RowMajor>>(x);
  const auto b = filled<Matrix3d>(x);
  const Vector3d v(x[2], 1, x[0]);
  Matrix<double, 2, 3> c = a * b.transpose();
  c.noalias() -= x[1] * a * (b + v * v.transpose());
  const double form = v.transpose() * b * v;
  return weigh(c) + form + (a * a.transpose()).trace();
}

Matrix<double, 6, 6> last_covariance;

CASE(fixed_size_kernels) {
  auto p = filled<Matrix<double, 6, 6>>(x);
  const auto h = filled<Matrix<double, 3, 6, RowMajor>>(x);
  const double numbers[] = {0.5, 1, -0.3};
  const auto constant = filled<Matrix<double, 6, 6>>(numbers);
  std::vector<Matrix<double, 6, 3>> gains;
  for (int step = 0; step < 3; ++step) {
    gains.emplace_back(p * h.transpose() / 9);
    p.noalias() -= gains.back() * h;
    p.block<4, 3>(1, 2).noalias() = constant.topRows<4>() * gains.front();
  }
  // A global's derivatives do not lie side by side.
  last_covariance.noalias() = p * constant;
  return weigh((h.row(1) * last_covariance).eval()) + weigh((p.transpose() * p.col(0)).eval());
}

CASE(triangular_and_self_adjoint_products) {
  MatrixXd a = filled<MatrixXd>(x, 4, 4);
  const MatrixXd b = filled<MatrixXd>(x, 4, 2);
  const MatrixXd c = a.triangularView<UnitUpper>() * b + a.selfadjointView<Lower>() * b;
  a.selfadjointView<Upper>().rankUpdate(c, x[1]);
  a.triangularView<Lower>() += b * c.transpose();
  return weigh(a);
}

CASE(large_products) {
  const MatrixXd a = filled<MatrixXd>(x, 21, 19);
  const RowMatrix b = filled<RowMatrix>(x, 19, 18);
  RowMatrix c = x[1] * a * b;
  c.rightCols(15).noalias() -= a.leftCols(17) * b.topLeftCorner(15, 17).transpose();
  const VectorXd v = c.transpose() * a.col(2);
  return weigh((c * c.transpose()).eval()) + weigh(v);
}

CASE(complex_matrices) {
  Matrix2cd m;
  m << std::complex<double>(x[0], x[1]), x[2], std::complex<double>(0, x[0]), 1;
  return (m * m.adjoint() * m).cwiseAbs2().sum();
}

}  // namespace
