// Eigen's types as the arguments and results of each operator. Ebb's header comes first here, and last elsewhere.
// flags: -isystem /usr/include/eigen3
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <Eigen/SparseCore>

namespace {

using namespace Eigen;

template <class A, class B>
testing::AssertionResult are_near(const A& a, const B& b) {
  const bool is_near = a.rows() == b.rows() && a.cols() == b.cols() && (a - b).norm() <= 1e-11 * b.norm();
  return is_near ? testing::AssertionSuccess() : testing::AssertionFailure() << "they differ";
}

MatrixXd product(const MatrixXd& a, const MatrixXd& b) { return a * b; }

double misfit(const MatrixXd& a, const Ref<const VectorXd>& x) { return (a * x).squaredNorm() / 2; }

TEST(ByValue, MatricesAndRefsAreDifferentiatedUnasked) {
  const MatrixXd a = MatrixXd::Random(4, 3);
  const VectorXd x = VectorXd::Random(5);
  const auto [da, dx] = ebb::gradient<misfit>(a, x.head(3));
  const VectorXd y = a * x.head(3);
  EXPECT_TRUE(are_near(da, y * x.head(3).transpose()));
  EXPECT_TRUE(are_near(dx, a.transpose() * y));
}

TEST(ByValue, APullbackOutlivesItsArguments) {
  for (const Index n : {0, 3, 20}) {
    const MatrixXd a = MatrixXd::Random(n, n + 1);
    const MatrixXd b = MatrixXd::Random(n + 1, n);
    const auto [value, pullback] = ebb::value_with_pullback<product>(MatrixXd(a), MatrixXd(b));
    EXPECT_TRUE(are_near(value, product(a, b)));
    for (int call = 0; call < 2; ++call) {
      const MatrixXd seed = MatrixXd::Random(n, n);
      const auto [da, db] = pullback(seed);
      EXPECT_TRUE(are_near(da, product(seed, b.transpose())));
      EXPECT_TRUE(are_near(db, product(a.transpose(), seed)));
    }
    EXPECT_THROW(pullback(MatrixXd::Zero(1, n * n + (n == 0 ? 1 : 0))), std::invalid_argument);
  }
}

struct Model {
  std::vector<MatrixXd> layers;
  [[no_derivative]] MatrixXd frozen;
  Quaterniond turn;
  Array3f gains;

  double loss() const { return product(frozen, layers[0]).sum() + turn.squaredNorm() + gains.square().sum(); }
};

TEST(ByValue, MembersOfAModel) {
  Model model{{MatrixXd::Random(20, 20)}, MatrixXd::Random(20, 20), Quaterniond(1, 2, 3, 4), Array3f(1, 2, 3)};
  const Model d = ebb::gradient<&Model::loss>(ebb::wrt(model));
  EXPECT_TRUE(are_near(d.layers[0], product(model.frozen.transpose(), MatrixXd::Ones(20, 20))));
  EXPECT_EQ(d.frozen.norm(), 0);
  EXPECT_EQ(ebb::flatten(model).size(), 407U);
  ebb::update(model, d, -0.5);
  EXPECT_EQ(model.turn.norm() + model.gains.abs().sum(), 0);
}

double stored_sum(const SparseMatrix<double>& a, const VectorXd& x) { return (a * x).sum(); }

TEST(ByValue, TheDerivativeOfASparseMatrixHasItsPattern) {
  SparseMatrix<double> a(3, 2);
  a.insert(2, 0) = 5;
  a.insert(0, 1) = 7;
  const auto [da, dx] = ebb::gradient<stored_sum>(a, Vector2d(2, 3));
  EXPECT_EQ(da.nonZeros(), 2);
  EXPECT_EQ(da.coeff(2, 0), 2);
  EXPECT_EQ(da.coeff(0, 1), 3);
  EXPECT_TRUE(are_near(dx, Vector2d(5, 7)));
}

void square(const Ref<const MatrixXd>& x, MatrixXd& y) { y = x.cwiseAbs2(); }

TEST(InPlace, BlocksAndOutputs) {
  const MatrixXd whole = MatrixXd::Random(4, 3);
  MatrixXd d_whole = MatrixXd::Zero(4, 3);
  Ref<const MatrixXd> dx = d_whole.topRows(2);
  const Ref<const MatrixXd> x = whole.topRows(2);
  MatrixXd y(2, 3);
  MatrixXd dy = MatrixXd::Ones(2, 3);
  ebb::reverse<square>(ebb::active(x, dx), ebb::active(y, dy));
  EXPECT_TRUE(are_near(d_whole.topRows(2), 2 * x));
  EXPECT_EQ(d_whole.bottomRows(2).norm() + dy.norm(), 0);

  MatrixXd empty;
  MatrixXd tangent;
  ebb::forward<square>(ebb::active(x, dx), ebb::active(empty, tangent));
  EXPECT_TRUE(are_near(tangent, 4 * y));
}

TEST(Forward, AMatrixResultHasATangent) {
  const MatrixXd a = MatrixXd::Random(20, 20);
  MatrixXd da = MatrixXd::Random(20, 20);
  const auto [value, tangent] = ebb::forward<product>(ebb::active(a, da), MatrixXd(a));
  EXPECT_TRUE(are_near(tangent, product(da, a)));
}

Vector2d mapped(const Matrix<double, 2, 3>& a, const Vector3d& x) { return a * x; }

TEST(Jacobian, OfAVectorOfAVector) {
  const Matrix<double, 2, 3> a = Matrix<double, 2, 3>::Random();
  const auto jacobian = ebb::jacobian<mapped>(a, ebb::wrt(Vector3d(1, 2, 3)));
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 3; ++j) EXPECT_EQ(jacobian(i, j), a(i, j));
}

double log_determinant(const VectorXd& diagonal) {
  const MatrixXd a = diagonal.asDiagonal();
  return 2 * product(a, a).llt().matrixLLT().diagonal().array().log().sum();
}

TEST(Hessian, GoesThroughProductsAndFactorisationsOfAnySize) {
  const VectorXd x = VectorXd::LinSpaced(20, 1, 3);
  const auto hessian = ebb::hessian<log_determinant>(x);
  for (int i = 0; i < 20; ++i)
    for (int j = 0; j < 20; ++j) EXPECT_NEAR(hessian(i, j), i == j ? -2 / (x(i) * x(i)) : 0, 1e-13);
}

double misalignment(const Vector3d& x) {
  const AngleAxisd turn(Quaterniond(1, x(0), x(1), x(2)));
  return (turn.angle() * turn.axis() - Vector3d(1, 2, 3)).squaredNorm();
}

TEST(Hessian, OfTheRotationVectorOfTheIdentityIsNotPassedOffAsKnown) {
  EXPECT_TRUE(std::isnan(ebb::hessian<misalignment>(Vector3d(0, 0, 0))(1, 1)));
}

}  // namespace
