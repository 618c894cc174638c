// The singular value decomposition: of every shape, and where its values repeat or vanish.
// flags: -isystem /usr/include/eigen3
// slow to compile
#include <Eigen/Geometry>
#include <Eigen/SVD>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::expect_differences;
using cases::expect_differences_at_tie;
using cases::filled;
using cases::weigh;

Index rows = 0;
Index cols = 0;
unsigned options = 0;
/// What is made of the decomposition.
enum class Use { Factors, Values, Solve, Complement, SpareVector, NullVector, Shrinkage } use = Use::Factors;
/// Those of the matrix at x = 0.
VectorXd singular_values;

[[no_derivative]] MatrixXd with_singular_values() {
  const auto turn = [](Index size) -> MatrixXd {
    const VectorXd normal = VectorXd::LinSpaced(size, 1, 2).normalized();
    return MatrixXd::Identity(size, size) - 2 * normal.lazyProduct(normal.transpose());
  };
  MatrixXd a = MatrixXd::Zero(rows, cols);
  a.diagonal() = singular_values;
  return turn(rows).lazyProduct(a).eval().lazyProduct(turn(cols).rowwise().reverse());
}

void choose(Use chosen, Index height, Index width, unsigned vectors, std::vector<double> values = {}) {
  std::tie(use, rows, cols, options) = std::tuple(chosen, height, width, vectors);
  values.resize(static_cast<std::size_t>(std::min(rows, cols)));
  singular_values = Map<VectorXd>(values.data(), std::min(rows, cols));
}

constexpr unsigned kThin = ComputeThinU | ComputeThinV;
constexpr unsigned kFull = ComputeFullU | ComputeFullV;
const cases::Point kOrigin{0, 0, 0};

void expect_at_each_shape(const cases::Derivatives& f) {
  for (const auto& [height, width] : {std::pair(1, 1), {4, 4}, {7, 3}, {2, 5}, {19, 17}}) {
    SCOPED_TRACE(testing::Message() << height << " by " << width);
    for (const Use chosen : {Use::Factors, Use::Values, Use::Solve}) {
      choose(chosen, height, width, chosen == Use::Values ? 0 : kThin);
      expect_differences(f, cases::kUsualPoint, 1e-5, 1e-7);
    }
  }
}

void expect_with_spare_vectors(const cases::Derivatives& f) {
  choose(Use::Complement, 7, 3, kFull);
  expect_differences(f, cases::kUsualPoint);
  choose(Use::SpareVector, 4, 3, ComputeFullU);
  expect_differences(f, cases::kUsualPoint);
  choose(Use::SpareVector, 7, 3, kFull);
  cases::expect_arbitrary(f, cases::kUsualPoint);
  choose(Use::NullVector, 3, 4, ComputeFullV);
  expect_differences(f, cases::kUsualPoint);
}

void expect_at_ties_and_zeros(const cases::Derivatives& f) {
  for (const Use chosen : {Use::Solve, Use::Shrinkage}) {
    for (const auto& [height, width] : {std::pair(3, 3), {5, 3}, {3, 4}}) {
      SCOPED_TRACE(testing::Message() << height << " by " << width);
      choose(chosen, height, width, kThin, {1, 1, 1});
      expect_differences_at_tie(f, kOrigin);
      choose(chosen, height, width, kThin, {3, 2, 2});
      expect_differences_at_tie(f, kOrigin);
    }
  }
  choose(Use::NullVector, 6, 3, ComputeFullV, {2, 2, 0});
  expect_differences_at_tie(f, kOrigin);
  choose(Use::Factors, 3, 3, kThin, {2, 1, 1});
  cases::Point gradient(3);
  f.reverse(kOrigin.data(), gradient.data(), 3);
  EXPECT_FALSE(std::abs(gradient[0]) < 1e5);
  choose(Use::Values, 5, 3, 0, {2, 1, 0});
  cases::expect_undefined(f, kOrigin);
}

CASE_WITH(decomposition, expect_at_each_shape(f), expect_with_spare_vectors(f), expect_at_ties_and_zeros(f)) {
  const JacobiSVD<MatrixXd> svd(with_singular_values() + filled<MatrixXd>(x, rows, cols), options);
  if (use == Use::Values) return weigh(svd.singularValues());
  if (use == Use::Solve) return weigh(VectorXd(svd.solve(VectorXd::LinSpaced(rows, 1, 2))));
  if (use == Use::NullVector) return svd.matrixV()(0, cols - 1) / svd.matrixV()(1, cols - 1);
  const MatrixXd& u = svd.matrixU();
  if (use == Use::SpareVector) return u(0, rows - 1) * u(1, rows - 1);
  if (use == Use::Complement) return u.row(0).tail(rows - cols).dot(u.row(2).tail(rows - cols));
  if (use == Use::Factors) return weigh(u.cwiseAbs2()) + weigh(svd.matrixV().cwiseAbs2()) + weigh(svd.singularValues());
  const MatrixXd shrunk = u * svd.singularValues().array().log().matrix().asDiagonal();
  return weigh(shrunk.lazyProduct(svd.matrixV().transpose()));
}

// A cube's covariance has three equal values, and a flat square's has two and a zero.
double depth = 0;

CASE_WITH(registration, depth = 1, expect_differences(f, cases::kUsualPoint), expect_differences_at_tie(f, kOrigin),
          depth = 0, expect_differences_at_tie(f, kOrigin)) {
  Matrix<double, 3, 8> corners;
  for (int k = 0; k < 8; ++k) corners.col(k) << (k & 1), (k >> 1 & 1), depth * (k >> 2);
  const Matrix3d turn = Quaterniond(0.8, 0.2, -0.4, 0.4).toRotationMatrix();
  const Matrix<double, 3, 8> moved = turn.lazyProduct(corners) + filled<Matrix<double, 3, 8>>(x);
  return weigh(umeyama(corners, moved));
}

}  // namespace
