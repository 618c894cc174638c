// The adapter for Ipopt, on problem 71 of Hock and Schittkowski.
// flags: -isystem /usr/include/coin -isystem /usr/include/coin-or -DHAVE_CSTDDEF
// libraries: -lipopt
#include <ebb/ipopt.h>
#include <gtest/gtest.h>

#include <IpIpoptApplication.hpp>

namespace {

struct Limits {
  double hinge;
};

double cost(const double* x, const Limits& /*limits*/) { return x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2]; }

// Beyond the hinge, the third has an entry more.
void constraints(const double* x, double* values, const Limits& limits) {
  values[0] = x[0] * x[1] * x[2] * x[3];
  values[1] = x[0] * x[0] + x[1] * x[1] + x[2] * x[2] + x[3] * x[3];
  values[2] = x[0] > limits.hinge ? x[0] + x[1] * (x[0] - limits.hinge) : x[0];
}

using Problem = ebb::IpoptProblem<cost, constraints, Limits>;

Ipopt::SmartPtr<Problem> make_problem() {
  ebb::Bounds limits(3);
  limits.lower[0] = 25;
  limits.lower[1] = limits.upper[1] = 40;
  return new Problem({1, 5, 5, 1}, ebb::Bounds(4, 1, 5), limits, {10});
}

/// The entries of the Jacobian, and of the Hessian's lower triangle.
std::pair<int, int> count_entries(Problem& problem) {
  int n = 0, m = 0, jacobian = 0, hessian = 0;
  Ipopt::TNLP::IndexStyleEnum style = Ipopt::TNLP::C_STYLE;
  problem.get_nlp_info(n, m, jacobian, hessian, style);
  return {jacobian, hessian};
}

TEST(Ipopt, FindsTheKnownMinimum) {
  const auto problem = make_problem();
  const Ipopt::SmartPtr<Ipopt::IpoptApplication> ipopt = IpoptApplicationFactory();
  ipopt->Options()->SetIntegerValue("print_level", 0);
  ASSERT_EQ(ipopt->Initialize(), Ipopt::Solve_Succeeded);
  ASSERT_EQ(ipopt->OptimizeTNLP(GetRawPtr(problem)), Ipopt::Solve_Succeeded);
  EXPECT_NEAR(problem->objective, 17.0140173, 1e-6);
  EXPECT_NEAR(problem->x[1], 4.7429996, 1e-6);
}

TEST(Ipopt, HasOnePatternForAllMultipliers) {
  const auto problem = make_problem();
  ASSERT_EQ(count_entries(*problem), std::pair(9, 10));
  const double at[] = {1, 2, 3, 4};
  const double multipliers[] = {0, 3, 0};
  std::vector<double> values(10);
  problem->eval_h(4, at, true, 0, 3, multipliers, true, 10, nullptr, nullptr, values.data());
  EXPECT_EQ(values, (std::vector<double>{6, 0, 6, 0, 0, 6, 0, 0, 0, 6}));
  problem->eval_h(4, at, true, 1, 3, multipliers, true, 10, nullptr, nullptr, values.data());
  EXPECT_EQ(values, (std::vector<double>{14, 4, 6, 4, 0, 6, 7, 1, 1, 6}));
}

TEST(Ipopt, RefusesAnEntryThatItHasNotDeclared) {
  const auto problem = make_problem();
  const std::vector<double> beyond{11, 2, 3, 4};
  std::vector<double> values(10);
  const auto evaluate = [&] { problem->eval_jac_g(4, beyond.data(), true, 3, 0, nullptr, nullptr, values.data()); };
  count_entries(*problem);
  EXPECT_THROW(evaluate(), std::domain_error);
  problem->samples = {beyond};
  ASSERT_EQ(count_entries(*problem).first, 10);
  evaluate();
  EXPECT_EQ(values[9], 1);
}

}  // namespace
