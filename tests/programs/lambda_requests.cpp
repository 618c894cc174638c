// The by-value operators on lambdas, which only the plugin can name.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <vector>

namespace {

TEST(Lambda, CapturesAreConstantsEvenWhereTheyAreTheArgument) {
  double x = 2;
  EXPECT_EQ(ebb::gradient([&](double t) { return t * t * x; }, x), 8);

  const std::vector<double> v{1, 2};
  const auto product = [&](const std::vector<double>& w, double scale) { return scale * w[0] * w[1] * v[1]; };
  EXPECT_EQ(ebb::gradient(product, ebb::wrt(v), 2.0), (std::vector<double>{8, 4}));
}

TEST(Lambda, GenericLambdaTakesTheArgumentsTypes) {
  const auto [dx, dy] = ebb::gradient([](auto x, auto y) { return x * std::sin(y); }, 3.0, 2.0);
  EXPECT_DOUBLE_EQ(dx, std::sin(2.0));
  EXPECT_DOUBLE_EQ(dy, 3 * std::cos(2.0));
}

TEST(Lambda, MutableLambdaRunsOnce) {
  auto counted = [calls = 0](double t) mutable { return ++calls * t * t; };
  const auto [value, pullback] = ebb::value_with_pullback(counted, 3.0);
  EXPECT_EQ(value, 9);
  EXPECT_EQ(pullback(2), 12);
  EXPECT_EQ(counted(1), 2);
}

// The pointer's control block is polymorphic and depends on the lambda, so its virtual table has no symbol.
double released_square(double x) {
  double released = 0;
  std::shared_ptr<double>(new double(x * x), [&released](const double* value) {
    released = *value;
    delete value;
  }).reset();
  return released * x;
}

TEST(Lambda, DeleterOfASharedPointer) { EXPECT_EQ(ebb::gradient<released_square>(3.0), 27); }

TEST(Lambda, IsChecked) {
  EXPECT_TRUE(ebb::check_gradient([](double x, double y) { return x * std::sin(y); }, 3.0, 2.0));
}

TEST(Lambda, CapturesHaveOuterDerivatives) {
  const auto outer = [](double x) { return x * ebb::gradient([&](double y) { return x * y * y + x; }, 1.0); };
  EXPECT_EQ(ebb::gradient(outer, 3.0), 12);
  EXPECT_EQ(ebb::forward(outer, ebb::active(3.0, 1.0)).second, 12);
  EXPECT_EQ(ebb::hessian([](auto x) { return x * x * x; }, 2.0)(0, 0), 12);
}

}  // namespace
