// Ceres and NLopt reach the same optimum through the adapters as with derivatives of their own.
// flags: -isystem /usr/include/eigen3
// libraries: -lceres -lglog -lnlopt
#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <ebb/ceres.h>
#include <ebb/nlopt.h>
#include <gtest/gtest.h>

#include <nlopt.hpp>

namespace {

using Vector = std::vector<double>;

/// The misfit of a damped wave to three samples. It fails where the wave would grow.
struct Wave {
  template <class T>
  bool operator()(const T* shape, const T* damping, T* residuals) const {
    for (int i = 0; i < 3; ++i) {
      const double t = start + 0.1 * i;
      const double sample = 2 * std::exp(-0.3 * t) * std::sin(1.5 * t) + 0.05 * std::cos(40 * t);
      residuals[i] = shape[0] * exp(-damping[0] * t) * sin(shape[1] * t) - sample;
    }
    return damping[0] >= 0.0;
  }

  double start;
};

template <class Make>
Vector fit(bool holds_damping, Make make) {
  Vector x{1, 1.2, 0.1};
  ceres::Problem problem;
  for (int i = 0; i < 10; ++i) problem.AddResidualBlock(make(new Wave{0.5 * i}), nullptr, x.data(), &x[2]);
  if (holds_damping) problem.SetParameterBlockConstant(&x[2]);
  ceres::Solver::Summary summary;
  ceres::Solve({}, &problem, &summary);
  EXPECT_EQ(summary.termination_type, ceres::CONVERGENCE);
  return x;
}

void expect_near(const Vector& a, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) EXPECT_NEAR(a[i], b[i], 1e-7);
}

TEST(Ceres, ReachesTheOptimumOfItsOwnDerivatives) {
  for (const bool holds : {false, true}) {
    const Vector own = fit(holds, [](Wave* wave) { return new ceres::AutoDiffCostFunction<Wave, 3, 2, 1>(wave); });
    EXPECT_NEAR(own[1], 1.5, 0.05);
    expect_near(fit(holds, [](Wave* wave) { return new ebb::CeresCost<Wave, 3, 2, 1>(wave); }), own);
    expect_near(fit(holds, [](Wave* wave) { return new ebb::CeresCost<Wave, ceres::DYNAMIC, 2, 1>(wave, 3); }), own);
  }
}

struct Ratio {
  bool operator()(const double* a, const double* b, double* residual) const {
    *residual = a[0] * a[1] / b[0];
    return b[0] > 0;
  }
};

TEST(Ceres, OneResidualWithASkippedBlock) {
  Vector x{3, 5, 2};
  const double* blocks[] = {x.data(), &x[2]};
  double residual = 0;
  Vector row{9, 9};
  double* jacobians[] = {row.data(), nullptr};
  const ebb::CeresCost<Ratio, 1, 2, 1> cost(Ratio{});
  EXPECT_TRUE(cost.Evaluate(blocks, &residual, jacobians));
  EXPECT_EQ(residual, 7.5);
  EXPECT_EQ(row, (Vector{2.5, 1.5}));
  x[2] = -1;
  EXPECT_FALSE(cost.Evaluate(blocks, &residual, jacobians));
}

TEST(Ceres, IsToldOfAFailure) {
  const Vector x{1, 1, -1};
  const double* blocks[] = {x.data(), &x[2]};
  double residuals[3];
  double block[6];
  double* jacobians[] = {block, nullptr};
  EXPECT_FALSE((ebb::CeresCost<Wave, 3, 2, 1>(Wave{0}).Evaluate(blocks, residuals, jacobians)));
}

double rosenbrock(const Eigen::VectorXd& x) { return 100 * std::pow(x[1] - x[0] * x[0], 2) + std::pow(1 - x[0], 2); }
double outside_circle(const Vector& x, const double& radius) { return x[0] * x[0] + x[1] * x[1] - radius * radius; }
void above_lines(const double* x, double* results) {
  results[0] = x[1] - 0.7 * x[0];
  results[1] = x[0] * x[1] - 5;
}

double rosenbrock_by_hand(unsigned /*n*/, const double* x, double* gradient, void* /*data*/) {
  const double bend = x[1] - x[0] * x[0];
  if (gradient != nullptr) {
    gradient[0] = -400 * x[0] * bend - 2 * (1 - x[0]);
    gradient[1] = 200 * bend;
  }
  return 100 * bend * bend + (1 - x[0]) * (1 - x[0]);
}

double outside_circle_by_hand(unsigned /*n*/, const double* x, double* gradient, void* radius) {
  for (int i = 0; gradient != nullptr && i < 2; ++i) gradient[i] = 2 * x[i];
  return outside_circle({x[0], x[1]}, *static_cast<double*>(radius));
}

void above_lines_by_hand(unsigned /*m*/, double* results, unsigned /*n*/, const double* x, double* gradients,
                         void* /*data*/) {
  above_lines(x, results);
  const double rows[] = {-0.7, 1, x[1], x[0]};
  if (gradients != nullptr) std::copy_n(rows, 4, gradients);
}

Vector minimise(nlopt::func objective, nlopt::func constraint, nlopt::mfunc constraints, double radius) {
  nlopt::opt optimiser(nlopt::LD_SLSQP, 2);
  optimiser.set_min_objective(objective, nullptr);
  optimiser.add_inequality_constraint(constraint, &radius, 1e-12);
  optimiser.add_inequality_mconstraint(constraints, nullptr, {1e-12, 1e-12});
  optimiser.set_xtol_rel(1e-9);
  Vector x{0.3, -0.2};
  double least = 0;
  optimiser.optimize(x, least);
  return x;
}

TEST(Nlopt, ReachesTheOptimumOfHandWrittenDerivatives) {
  // The circle binds at the first radius, and a line at the second.
  for (const double radius : {0.6, 2.0}) {
    const Vector x = minimise(ebb::nlopt_function<rosenbrock>, ebb::nlopt_function<outside_circle>,
                              ebb::nlopt_constraints<above_lines>, radius);
    expect_near(x, minimise(rosenbrock_by_hand, outside_circle_by_hand, above_lines_by_hand, radius));
    EXPECT_NEAR(radius < 1 ? std::hypot(x[0], x[1]) - radius : x[1] - 0.7 * x[0], 0, 1e-7);
  }
}

}  // namespace
