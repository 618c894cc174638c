// ebb::check_gradient passes what is right, however it is scaled, and names what is wrong.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <sstream>
#include <vector>

namespace {

double energy(double x, double y) { return x * std::sin(y); }
double logarithm(double x) { return std::log(x); }
double narrow(double x) { return std::exp(-1e12 * x * x); }
double ramp(double x) { return std::max(x, 0.0) + x * x; }
double stationary(double x) { return 1 + x * x * x; }
float single(float x) { return std::exp(x) * std::cos(3 * x); }

double guarded(double x) {
  if (x <= 0) throw std::domain_error("not positive");
  return std::sqrt(x);
}

// Its rule is wrong by `slip`, relatively.
double cube(double x, [[no_derivative]] double /*slip*/) { return x * x * x; }
[[derivative_of(cube)]] auto cube_derivative(double x, double slip) {
  return ebb::with_pullback(x * x * x, [=](double v) { return v * 3 * x * x * (1 + slip); });
}

// Its rule says that it is flat.
double bump(double x) { return narrow(x); }
[[derivative_of(bump)]] auto bump_derivative(double x) {
  return ebb::with_pullback(narrow(x), [](double v) { return 0 * v; });
}

double total(double scale, const std::vector<double>& x) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += scale * cube(x[i], i == 1 ? 0.001 : i == 3 ? 0.1 : 0);
  return sum;
}

struct Model {
  double loss(double x) {
    calls += 1;
    return calls * bias * weights[1] * x;
  }

  std::vector<double> weights{1, 2};
  double bias = 3;
  int calls = 0;
};

void step(double* state, int n, double slip) {
  for (int i = 1; i < n; ++i) state[i] += cube(state[i - 1], slip);
}

double table[2] = {2, 3};
double looks_up(double x) { return x * table[0] * table[1]; }

double drifts(double x) {
  static int calls = 0;
  return x + ++calls;
}

TEST(CheckGradient, PassesRightDerivativesAtAnyScale) {
  EXPECT_TRUE(ebb::check_gradient<energy>(2, 1.0));
  EXPECT_TRUE(ebb::check_gradient<energy>(1e9, 1e4));
  for (const double x : {1e-12, 1.0, 1e12}) EXPECT_TRUE(ebb::check_gradient<logarithm>(x));
  EXPECT_TRUE(ebb::check_gradient<narrow>(1e-6));
  EXPECT_TRUE(ebb::check_gradient<stationary>(0.0));
  EXPECT_TRUE(ebb::check_gradient<single>(0.7F));
  EXPECT_TRUE(ebb::check_gradient<guarded>(1e-8));
}

double in_floats(double x, double slip) {
  const auto narrow = static_cast<float>(x);
  return cube(narrow * narrow + 1, slip);
}

TEST(CheckGradient, AllowsForRoundingWithinTheFunction) {
  for (const double x : {1e-3, 0.3, 0.99, 1.7, 300.0})
    EXPECT_TRUE(ebb::check_gradient<in_floats>(ebb::wrt(x), 0.0)) << x;
  EXPECT_FALSE(ebb::check_gradient<in_floats>(ebb::wrt(1.7), 0.01));
}

void shifts(const double* in, double* out, int n) {
  for (int i = 0; i + 1 < n; ++i) out[i + 1] = in[i] * in[i];
}

TEST(CheckGradient, TakesArgumentsThatShareAShadowAsOne) {
  double x[] = {0.5, 1.5, 2};
  double dx[] = {1, 2, 3};
  EXPECT_TRUE(ebb::check_gradient<shifts>(ebb::active(x, dx, 3), ebb::active(x, dx, 3), 3));
  EXPECT_EQ(x[2], 2);
  EXPECT_EQ(dx[2], 3);
  // It fails as ebb::reverse does.
  double other[3] = {};
  EXPECT_THROW(ebb::check_gradient<shifts>(ebb::active(x, dx, 3), ebb::active(x, other, 3), 3), std::invalid_argument);
}

TEST(CheckGradient, AllowsEitherSlopeAtAKink) {
  EXPECT_TRUE(ebb::check_gradient<ramp>(0.0));
  EXPECT_TRUE(ebb::check_gradient<ramp>(1e-7));
}

TEST(CheckGradient, NamesTheWorstElement) {
  const ebb::GradientCheck check = ebb::check_gradient<total>(1.0, std::vector{1.0, 2.0, 3.0, 1.0, 5.0});
  EXPECT_FALSE(check);
  EXPECT_EQ(check.argument, 1U);
  EXPECT_EQ(check.element, 3U);
  EXPECT_NEAR(check.derivative, 3.3, 1e-12);
  EXPECT_NEAR(check.finite_difference, 3, 1e-6);
  std::ostringstream printed;
  printed << check;
  EXPECT_EQ(printed.str().find("ebb: 2 of 6 derivatives differ from finite differences. The worst is of argument 1, "
                               "element 3: 3.3, against 3"),
            0U);
  EXPECT_EQ(testing::AssertionResult(check).message(), printed.str());
}

TEST(CheckGradient, FindsSmallErrorsAtAnyScale) {
  for (const double x : {1e-8, 1.0, 1e8}) EXPECT_FALSE(ebb::check_gradient<cube>(ebb::wrt(x), 1e-4));
  EXPECT_TRUE(ebb::check_gradient<cube>(ebb::tolerance(1e-3), ebb::wrt(1.0), 1e-4));
  EXPECT_FALSE(ebb::check_gradient<bump>(1e-6));
  EXPECT_FALSE(ebb::check_gradient<cube>(ebb::wrt(1.0), NAN));
}

TEST(CheckGradient, LeavesItsArgumentsAlone) {
  Model model;
  EXPECT_TRUE(ebb::check_gradient<&Model::loss>(ebb::wrt(model), 2.0));
  EXPECT_TRUE(ebb::check_gradient<&Model::loss>(model, 2.0));
  EXPECT_EQ(model.calls, 0);
}

TEST(CheckGradient, TakesShadowsAsCotangents) {
  double state[] = {0.5, 0.25, 1};
  double d_state[] = {0, 1, 2};
  EXPECT_TRUE(ebb::check_gradient<step>(ebb::active(state, d_state, 3), 3, 0.0));
  EXPECT_FALSE(ebb::check_gradient<step>(ebb::active(state, d_state, 3), 3, 0.01));
  EXPECT_EQ(state[2], 1);
  EXPECT_EQ(d_state[0], 0);
}

TEST(CheckGradient, RestoresRegions) {
  double d_table[2] = {};
  const ebb::GradientCheck check = ebb::check_gradient<looks_up>(5.0, ebb::region(table, d_table, 2));
  EXPECT_TRUE(check);
  EXPECT_NE(check.message.find("0 of 2"), std::string::npos);
  EXPECT_EQ(table[1], 3);
}

TEST(CheckGradient, FailsWhereItCannotJudge) {
  EXPECT_EQ(ebb::check_gradient<drifts>(1.0).message,
            "ebb: cannot check the gradient: two calls of the function give different values");
  EXPECT_FALSE(ebb::check_gradient<logarithm>(-1.0));
}

}  // namespace
