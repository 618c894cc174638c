// Chained fixed-size products and transposes are assigned back to one of their operands.
// at: 0.5 -0.25 1.2
// value: 12.320432828125002
// gradient: 12.957135437500002 15.097250000000001 30.363801874999996
// flags: -isystem /usr/include/eigen3
#include <Eigen/Core>

double probe(const double* x) {
  Eigen::Matrix2d step, covariance = Eigen::Matrix2d::Identity();
  step << 1, x[0], x[1], 0.9;
  const Eigen::Vector2d noise(x[2], 0.5);
  for (int t = 0; t < 3; ++t) covariance = step * covariance * step.transpose() + noise * noise.transpose();
  return noise.dot(covariance * noise);
}
