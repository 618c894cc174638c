// A dynamic Cholesky factorisation gives a solve and a log-determinant.
// at: 1.5 0.8 0.3
// value: 4.7256955975676007
// gradient: 0.49515459589107519 1.1945971135678595 1.3242609631111231
// flags: -isystem /usr/include/eigen3
#include <Eigen/Cholesky>
#include <cmath>

double probe(const double* x) {
  Eigen::MatrixXd kernel(4, 4);
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) kernel(i, j) = x[0] * std::exp(-x[1] * (i - j) * (i - j)) + (i == j) * x[2];
  const Eigen::VectorXd y = Eigen::VectorXd::LinSpaced(4, -1, 2);
  Eigen::LLT<Eigen::MatrixXd> factor(kernel);
  double log_det = 0;
  for (int i = 0; i < 4; ++i) log_det += 2 * std::log(factor.matrixLLT()(i, i));
  return y.dot(factor.solve(y)) + log_det;
}
