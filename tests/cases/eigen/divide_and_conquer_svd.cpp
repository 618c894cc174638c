// The sum of the singular values of a matrix with orthogonal rows is that of their norms, here with a tie.
// at: 3 3 0.5
// value: 176.5
// gradient: 1 1 1
// tolerance: 1e-7
// flags: -isystem /usr/include/eigen3 -Wno-deprecated-declarations
// slow to compile
#include <Eigen/SVD>

double probe(const double* x) {
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> a = Eigen::MatrixXd::Zero(20, 23);
  for (int i = 0; i < 20; ++i) {
    const double length = i < 3 ? x[i] : i - 1;
    a(i, i) = (i == 19 ? 0.6 : 1) * length;
  }
  a(19, 22) = 0.8 * 18;
  const Eigen::BDCSVD<decltype(a)> svd(a, Eigen::ComputeThinU | Eigen::ComputeThinV);
  return (svd.matrixU().transpose() * a * svd.matrixV()).trace();
}
