// The cost of gradients of Eigen code, as multiples of the function's. Each is checked against a finite difference.
#include <ebb/ebb.h>

#include <Eigen/Dense>
#include <cstdio>

#include "timing.h"

namespace {

using Eigen::Index;
using Eigen::Map;
using Eigen::Matrix;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Four matrices, all of them active.
double product_chain(const double* x, Index n) {
  const auto factor = [&](Index i) { return Map<const MatrixXd>(x + i * n * n, n, n); };
  return (factor(0) * factor(1) * factor(2) * factor(3)).squaredNorm();
}

/// The covariance and the sample are active.
double cholesky_likelihood(const double* x, Index n) {
  const MatrixXd covariance = Map<const MatrixXd>(x, n, n) + static_cast<double>(n) * MatrixXd::Identity(n, n);
  const Map<const VectorXd> y(x + n * n, n);
  const Eigen::LLT<MatrixXd> factor(covariance);
  return -0.5 * y.dot(factor.solve(y)) - factor.matrixLLT().diagonal().array().log().sum();
}

double lu_solve(const double* x, Index n) {
  const MatrixXd a = Map<const MatrixXd>(x, n, n) + static_cast<double>(n) * MatrixXd::Identity(n, n);
  return a.partialPivLu().solve(Map<const VectorXd>(x + n * n, n)).squaredNorm();
}

double least_squares(const double* x, Index n) {
  return Map<const MatrixXd>(x, 3 * n, n)
      .householderQr()
      .solve(Map<const VectorXd>(x + 3 * n * n, 3 * n))
      .squaredNorm();
}

double pivoted_least_squares(const double* x, Index n) {
  const Eigen::ColPivHouseholderQR<MatrixXd> factor(Map<const MatrixXd>(x, 3 * n, n));
  return factor.solve(Map<const VectorXd>(x + 3 * n * n, 3 * n)).squaredNorm();
}

double two_layers(const double* x, Index n) {
  const VectorXd hidden = (Map<const MatrixXd>(x, n, n) * Map<const VectorXd>(x + 2 * n * n, n)).cwiseMax(0);
  return (Map<const MatrixXd>(x + n * n, n, n) * hidden).squaredNorm();
}

/// One prediction and one update. Every matrix is active.
template <int N, int M>
double kalman_update(const double* x, Index /*n*/) {
  using Square = Matrix<double, N, N>;
  const Square f = Map<const Square>(x);
  const Square p = Map<const Square>(x += N * N) + N * Square::Identity();
  const Matrix<double, M, N> h = Map<const Matrix<double, M, N>>(x += N * N);
  const Matrix<double, N, 1> state = f * Map<const Matrix<double, N, 1>>(x += M * N);
  const Matrix<double, M, 1> innovation = Map<const Matrix<double, M, 1>>(x + N) - h * state;
  const Square predicted = f * p * f.transpose() + 0.1 * Square::Identity();
  const Matrix<double, M, M> s = h * predicted * h.transpose() + Matrix<double, M, M>::Identity();
  const Matrix<double, N, M> gain = predicted * h.transpose() * s.inverse();
  const Square updated = (Square::Identity() - gain * h) * predicted;
  return (state + gain * innovation).squaredNorm() + updated.squaredNorm();
}

double rigid_motion(const double* x, Index /*n*/) {
  const Eigen::Quaterniond a = Eigen::Quaterniond(x).normalized();
  const Eigen::Quaterniond b(x + 4);
  return ((a.conjugate() * b) * Eigen::Vector3d(x + 8) - a.toRotationMatrix() * Eigen::Vector3d(x + 11)).squaredNorm();
}

template <auto F>
[[gnu::noinline]] double value(const VectorXd& x, Index n) {
  return F(x.data(), n);
}

template <auto F>
[[gnu::noinline]] double gradient(const VectorXd& x, VectorXd& dx, Index n) {
  return ebb::reverse<F>(ebb::active(x.data(), dx.data(), x.size()), n);
}

bool all_right = true;

template <auto F>
void measure(const char* name, Index inputs, Index n = 0) {
  const VectorXd x = VectorXd::Random(inputs);
  const VectorXd step = 1e-6 * VectorXd::Random(inputs);
  VectorXd dx = VectorXd::Zero(inputs);
  gradient<F>(x, dx, n);
  const double difference = (value<F>(x + step, n) - value<F>(x - step, n)) / 2;
  const bool is_right = std::abs(dx.dot(step) - difference) <= 1e-5 * std::abs(difference);
  all_right = all_right && is_right;

  [[maybe_unused]] volatile double sink = 0;
  const auto [plain, reverse] = least_times([&] { sink = value<F>(x, n); }, [&] { sink = gradient<F>(x, dx, n); });
  std::printf("%-20s %5td %12.3f %12.3f %6.2f%s\n", name, n, plain, reverse, reverse / plain,
              is_right ? "" : "  WRONG");
}

}  // namespace

int main() {
  std::printf("%-20s %5s %12s %12s %6s\n", "", "size", "function us", "gradient us", "ratio");
  for (const Index n : {6, 16, 32, 100, 500}) measure<product_chain>("product chain", 4 * n * n, n);
  for (const Index n : {6, 16, 32, 100, 500}) measure<cholesky_likelihood>("Cholesky likelihood", n * n + n, n);
  for (const Index n : {6, 32, 500}) measure<lu_solve>("LU solve", n * n + n, n);
  for (const Index n : {6, 32, 200}) measure<least_squares>("least squares", 3 * n * n + 3 * n, n);
  for (const Index n : {6, 32, 200}) measure<pivoted_least_squares>("with pivots", 3 * n * n + 3 * n, n);
  for (const Index n : {6, 32, 500}) measure<two_layers>("two layers", 2 * n * n + n, n);
  measure<kalman_update<4, 2>>("Kalman update", 46, 4);
  measure<kalman_update<6, 3>>("Kalman update", 99, 6);
  measure<kalman_update<9, 3>>("Kalman update", 201, 9);
  measure<rigid_motion>("rigid motion", 14);
  return all_right ? 0 : 1;
}
