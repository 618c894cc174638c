// An operation of Eigen's that has no derivative is an error at the user's line, and only where it is active.
// flags: -I/usr/include/eigen3 -w
#include <ebb/ebb.h>

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <Eigen/SparseLU>

[[differentiable]] double spectral_norm(double x) {  // expected-note {{is marked}}
  const Eigen::Matrix2cd a = x * Eigen::Matrix2cd::Identity();
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@*:* {{Ebb has no derivative for 'Eigen::JacobiSVD::compute'; use JacobiSVD of a real matrix}}
  const Eigen::JacobiSVD<Eigen::Matrix2cd> svd(a);
  return svd.singularValues()(0);
}

[[differentiable]] double first_mode(const Eigen::Matrix2d& a) {  // expected-note {{is marked}}
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@*:* {{Ebb has no derivative for 'Eigen::EigenSolver::eigenvectors'}}
  return Eigen::EigenSolver<Eigen::Matrix2d>(a).eigenvectors()(0, 0).real();
}

[[differentiable]] double hermitian_pivot(double x) {  // expected-note {{is marked}}
  const Eigen::Matrix2cd a = x * Eigen::Matrix2cd::Identity();
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@*:* {{use LLT or PartialPivLU for a complex matrix}}
  return a.ldlt().vectorD()(0).real();
}

[[differentiable]] double scaled(double x, [[no_derivative]] const Eigen::Matrix2d& a) {
  return x * a.eigenvalues()(0).real();
}

[[differentiable]] double log_determinant(double x) {  // expected-note {{is marked}}
  Eigen::SparseMatrix<double> a(1, 1);
  a.insert(0, 0) = x;
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> lu(a);
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@*:* {{or the factors of SimplicialLDLT}}
  return lu.logAbsDeterminant();
}

void fill(Eigen::Ref<Eigen::Vector2d> out);  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}

[[differentiable]] double overwritten(double x) {  // expected-note {{is marked}}
  Eigen::Vector2d v(x, x);
  fill(v);  // expected-error {{expression is not differentiable}} expected-note {{defined in other files}}
  return v.sum();
}
