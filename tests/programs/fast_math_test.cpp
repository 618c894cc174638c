// A sparse pattern is found without NaN, which these flags let the compiler assume away.
// flags: -O2 -ffast-math
#include <ebb/sparse.h>
#include <gtest/gtest.h>

namespace {

void squares(const double* x, double* y) {
  for (int i = 0; i < 8; ++i) y[i] = x[i] * x[i];
}

// Paths cannot be counted through a rule like this one.
double difference(const double* x) { return x[1] - x[0]; }
[[derivative_of(difference)]] auto difference_derivative(const double* x) {
  const auto dx = ebb::reads(x, 2);
  return ebb::with_pullback(difference(x), [dx](double v) {
    dx[0] -= v;
    dx[1] += v;
  });
}

void differences(const double* x, double* y) {
  for (int i = 0; i < 7; ++i) y[i] = difference(x + i);
}

TEST(FastMath, LeavesSparseMatricesWhole) {
  const double x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  double y[8];
  const auto diagonal = ebb::sparse_jacobian<squares>(ebb::wrt(x, 8), ebb::output(y, 8));
  EXPECT_EQ(diagonal.values(), (std::vector<double>{2, 4, 6, 8, 10, 12, 14, 16}));
  const auto banded = ebb::sparse_jacobian<differences>(ebb::wrt(x, 8), ebb::output(y, 7));
  EXPECT_EQ(banded.values().size(), 14U);
  EXPECT_EQ(banded(6, 7), 1);
}

}  // namespace
