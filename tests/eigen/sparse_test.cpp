// Eigen's sparse solvers, direct and iterative.
// flags: -isystem /usr/include/eigen3
// slow to compile
#include <Eigen/Sparse>

#include "cases.h"

namespace {

using namespace Eigen;
using cases::expect_differences;
using cases::filled;
using cases::weigh;
using Sparse = SparseMatrix<double>;

constexpr int kSide = 5;
constexpr int kSize = kSide * kSide;

/// A grid, whose factors fill in. Each triangle is positive definite where x[0] is not far below zero.
Sparse grid(const double* x, double skew) {
  Sparse a(kSize, kSize);
  a.reserve(VectorXi::Constant(kSize, 6));
  for (int i = 0; i < kSize; ++i) {
    a.insert(i, i) = 9 + 3 * x[0] + cases::element(x, i, i);
    for (const int j : {i + 1, i + kSide}) {
      if (j >= kSize) continue;
      a.insert(j, i) = cases::element(x, i, j);
      a.insert(i, j) = cases::element(x, i, j) + skew * (x[1] + 20 * (i % 3));
    }
  }
  return a;
}

/// The matrix is gone before each solve, and the first factors before the derivative.
template <class Solver>
double two_factorisations(Solver& solver, const double* x, double skew) {
  solver.compute(grid(x, skew));
  MatrixXd u = solver.solve(filled<MatrixXd>(x, kSize, 2));
  u = solver.solve(u).eval();
  const double moved[] = {x[2], x[0], x[1] * x[1]};
  solver.factorize(grid(moved, skew));
  if (solver.info() != Success) return 0;
  return 50 * weigh(MatrixXd(solver.solve(u + MatrixXd::Ones(kSize, 2))));
}

CASE_WITH(ldlt, expect_differences(f, cases::kUsualPoint), expect_differences(f, {0, 0, 0})) {
  SimplicialLDLT<Sparse> solver;
  solver.setShift(x[1], 1 + x[2] / 4);
  const double solved = two_factorisations(solver, x, 0.01);
  return solved + solver.vectorD().array().log().sum() + weigh(VectorXd(solver.matrixU().solve(VectorXd::Ones(kSize))));
}

void expect_failure(const cases::Derivatives& f) {
  const cases::Point indefinite{-4, 0, 0};
  cases::Point gradient(3);
  f.reverse(indefinite.data(), gradient.data(), 3);
  EXPECT_TRUE(std::isnan(gradient[0]));
  EXPECT_TRUE(std::isnan(cases::along_axis(f, indefinite, 0).second));
}

CASE_WITH(llt, expect_differences(f, cases::kUsualPoint), expect_failure(f)) {
  const SimplicialLLT<Sparse, Upper, NaturalOrdering<int>> solver(grid(x, 0.01));
  const VectorXd u = solver.solve(VectorXd::Ones(kSize));
  return 10 * weigh(u) + (solver.info() == Success ? std::log(solver.determinant()) : 0);
}

CASE(factorised_beforehand) {
  static const SimplicialLDLT<Sparse> solver(grid(cases::kUsualPoint.data(), 0));
  return weigh(VectorXd(solver.solve(filled<VectorXd>(x, kSize, 1))));
}

CASE_WITH(triangle, expect_differences(f, {0.7, 0, 1.3})) {
  VectorXd b = VectorXd::Constant(kSize, x[1]);
  b(3) = 1;
  const Sparse a = grid(x, 0.01);
  return weigh(VectorXd(a.triangularView<Lower>().solve(b)));
}

CASE(lu) {
  SparseLU<Sparse> solver;
  return two_factorisations(solver, x, 1);
}

Index most_steps = -1;

// The second solve starts at its answer, and takes no step.
CASE_WITH(conjugate_gradient, expect_differences(f, cases::kUsualPoint), most_steps = 1,
          cases::expect_undefined(f, cases::kUsualPoint)) {
  const Sparse a = grid(x, 0.01);
  const VectorXd b = filled<VectorXd>(x, kSize, 1);
  ConjugateGradient<Sparse> solver(a);
  solver.setTolerance(1e-14).setMaxIterations(most_steps);
  const VectorXd guess = solver.solve(b);
  return weigh(VectorXd(solver.setTolerance(1e-12).solveWithGuess(b, guess)));
}

CASE(bicgstab) {
  const Sparse a = grid(x, 0.05);
  const BiCGSTAB<Sparse> solver(a);
  return weigh(MatrixXd(solver.solve(filled<MatrixXd>(x, kSize, 2))));
}

}  // namespace
