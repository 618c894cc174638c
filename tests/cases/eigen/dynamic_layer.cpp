// Dynamic-size matrices, a Map of the input and array expressions form a small neural layer.
// at: 0.5 -0.25 1.2
// value: 0.6364651132421848
// gradient: -0.43931279590155331 -0.55145125399286554 0.51761228239511881
// flags: -isystem /usr/include/eigen3
#include <Eigen/Core>

double probe(const double* x) {
  Eigen::Map<const Eigen::VectorXd> input(x, 3);
  Eigen::MatrixXd weights(5, 3);
  for (int r = 0; r < 5; ++r)
    for (int c = 0; c < 3; ++c) weights(r, c) = 0.1 * (r - c) + 0.2 * x[c];
  Eigen::VectorXd hidden = (weights * input).array().tanh();
  return (weights.transpose() * hidden - input).squaredNorm();
}
