// Eigen's rotations and transforms, and its sparse matrices.
// flags: -isystem /usr/include/eigen3
// slow to compile
#include <Eigen/Geometry>
#include <Eigen/SparseCore>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::expect_differences;
using cases::expect_undefined;
using cases::filled;
using cases::weigh;

Quaterniond turn(const double* x) { return Quaterniond(1, x[0], x[1], x[2]).normalized(); }

CASE(quaternions) {
  const Quaterniond a = turn(x);
  const Quaterniond b(AngleAxisd(x[0], Vector3d::UnitY()).toRotationMatrix());
  const Quaterniond c = a.slerp(0.3 * x[2], b) * a.conjugate() * b.inverse();
  return weigh(c * Vector3d(1, x[1], 2)) + a.angularDistance(b) + weigh(c.toRotationMatrix().eulerAngles(2, 1, 0));
}

CASE_WITH(single_precision, expect_differences(f, cases::kUsualPoint, 1e-2, 1e-3)) {
  const Quaternionf q = turn(x).cast<float>();
  const Matrix4f m = filled<Matrix4f>(x) + 3 * Matrix4f::Identity();
  return (q * q * q.conjugate()).x() + m.inverse().sum() + m.col(0).cross3(m.col(1)).sum();
}

CASE_WITH(rotation_vector, expect_differences(f, cases::kUsualPoint), expect_differences(f, {0, 0, 0})) {
  const AngleAxisd rotation(Quaterniond(-2 * turn(x).coeffs()));
  const AngleAxisd of_matrix(turn(x).toRotationMatrix());
  return 1 + rotation.angle() * weigh(rotation.axis()) +
         of_matrix.angle() * (of_matrix.axis().y() + of_matrix.angle()) + weigh(of_matrix.toRotationMatrix());
}

// The step is long, as Eigen's own values lose digits between close ends.
void expect_at_small_angles(const cases::Derivatives& f) {
  for (const double angle : {0.0, 3e-8, 1e-6, 0.02, 0.1}) expect_differences(f, {angle, 0, angle}, 4e-3, 1e-7);
}

CASE_WITH(slerp_between_close_ends, expect_at_small_angles(f)) {
  const Quaterniond start(0.5, 0.5, -0.5, 0.5);
  return weigh(start.slerp(0.3 + x[1], Quaterniond(-(start * turn(x)).coeffs())).coeffs());
}

CASE_WITH(exponential_map, expect_differences(f, cases::kUsualPoint), expect_undefined(f, {0, 0, 0})) {
  const Vector3d w(x);
  return weigh(AngleAxisd(w.norm(), w.normalized()).toRotationMatrix());
}

CASE_WITH(between_vectors, expect_differences(f, cases::kUsualPoint), expect_undefined(f, {-1, 0, 0})) {
  return weigh(Quaterniond::FromTwoVectors(Vector3d::UnitX(), Map<const Vector3d>(x)).coeffs());
}

CASE(rigid_transforms) {
  Isometry3d pose = Translation3d(x[0], 1, x[2]) * turn(x);
  pose.rotate(AngleAxisd(x[1], Vector3d::UnitZ())).pretranslate(Vector3d(0, x[1], 1));
  const Vector3d point = (pose.inverse() * pose * pose) * Vector3d(1, 2, x[0]);
  return weigh((filled<Matrix<double, 3, 4>>(x) * point.homogeneous()).hnormalized().eval());
}

// At a scale of one, the linear part's singular values are all equal.
CASE_WITH(affine_transforms, expect_differences(f, cases::kUsualPoint), expect_differences(f, {0.7, -0.4, 1})) {
  const Affine3d map = Translation3d(1, x[1], 0) * turn(x) * Scaling(1.0, x[2], 1.0);
  return weigh(map.rotation()) + weigh(map.inverse().matrix());
}

CASE(plane_geometry) {
  const Vector2d p = Rotation2Dd(x[0]) * Vector2d(x[1], x[2]);
  Matrix2d m = filled<Matrix2d>(x);
  JacobiRotation<double> givens;
  givens.makeGivens(x[2], x[0] - 0.7);
  m.applyOnTheLeft(0, 1, givens);
  return Hyperplane<double, 2>::Through(p, Vector2d(1, 3)).signedDistance(Vector2d(x[0], 0)) + weigh(m);
}

template <int Order>
SparseMatrix<double, Order> band(const double* x) {
  std::vector<Triplet<double>> entries;
  for (int i = 0; i < 6; ++i) {
    entries.emplace_back(i, i, cases::element(x, i, i));
    entries.emplace_back(i, (i + 2) % 5, x[1]);
  }
  entries.emplace_back(0, 0, x[2]);
  SparseMatrix<double, Order> m(6, 6);
  m.setFromTriplets(entries.begin(), entries.end());
  return m;
}

CASE(constant_sparse_matrix) {
  const double numbers[] = {0.5, 1, -0.3};
  const SparseMatrix<double> a = band<ColMajor>(numbers);
  const VectorXd v = filled<VectorXd>(x, 6, 1);
  return v.dot(a * v) + weigh((a.transpose() * filled<MatrixXd>(x, 6, 2)).eval());
}

CASE(active_sparse_matrix) {
  SparseMatrix<double, RowMajor> a = band<RowMajor>(x);
  a.coeffRef(5, 0) += x[0] * x[1];
  const MatrixXd b = filled<MatrixXd>(x, 6, 2);
  return weigh((a * b).eval()) + weigh((b.transpose() * a).eval());
}

CASE_WITH(zeros_made_sparse, expect_differences(f, {0, 0, 2})) {
  Matrix2d dense;
  dense << x[2], x[0], x[1], 0;
  SparseMatrix<double> a = dense.sparseView();
  a.prune(0.0);
  const VectorXd v = Vector2d(1, 3);
  const SparseMatrix<double> constant = MatrixXd::Identity(5, 5).sparseView();
  const SparseMatrix<double> large = dense.sparseView(1, 0.5);
  return weigh((a * v).eval()) + weigh((dense.sparseView().transpose() * v).eval()) +
         static_cast<double>(constant.nonZeros() + large.nonZeros()) * large.sum();
}

}  // namespace
