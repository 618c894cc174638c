// Second derivatives through rules on containers, structs and pointers. Ebb can see none of the functions' arithmetic,
// so each order must come from the rule.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace {

using Vector = std::vector<double>;

[[no_derivative]] double hidden_product(double a, double b) { return a * b; }

// y += a x
void axpy(int n, double a, const double* x, double* y) {
  for (int i = 0; i < n; ++i) y[i] += hidden_product(a, x[i]);
}

[[derivative_of(axpy)]] auto axpy_derivative(int n, double a, const double* x, double* y) {
  const auto dx = ebb::reads(x, n);
  const auto dy = ebb::updates(y, n);
  const Vector saved(x, x + n);
  axpy(n, a, x, y);
  const auto differential = [=](double da) {
    axpy(n, a, dx.data(), dy.data());
    axpy(n, da, saved.data(), dy.data());
  };
  return ebb::with_derivatives(differential, [=] {
    axpy(n, a, dy.data(), dx.data());
    double da = 0;
    for (int i = 0; i < n; ++i) da += saved[i] * dy[i];
    return da;
  });
}

Vector scaled(const Vector& x, double factor) {
  Vector y;
  y.reserve(x.size());
  for (const double element : x) y.push_back(hidden_product(factor, element));
  return y;
}

[[derivative_of(scaled)]] auto scaled_derivative(const Vector& x, double factor) {
  return ebb::with_pullback(scaled(x, factor), [x = x, factor](const Vector& v, ebb::Wanted wanted) {
    double sum = 0;
    for (std::size_t i = 0; i < v.size(); ++i) sum += v[i] * x[i];
    return std::tuple{wanted[0] ? scaled(v, factor) : Vector(), sum};
  });
}

struct Point {
  double x;
  double y;
};

double area(const Point& p) { return hidden_product(p.x, p.y); }

[[derivative_of(area)]] auto area_derivative(const Point& p) {
  return ebb::with_pullback(area(p), [p = p](double v) { return Point{v * p.y, v * p.x}; });
}

// b³ + a b³ + (a + a b)², in steps that each overwrite the last.
double on_pointers(double a, double b) {
  double x[] = {b, a};
  double y[] = {0, a};
  axpy(2, b, x, y);
  axpy(1, a, y, y);
  return y[0] * b + y[1] * y[1];
}

TEST(NestedRules, Pointers) {
  const auto h = ebb::hessian<on_pointers>(2.0, 3.0);
  EXPECT_EQ(h(0, 0), 32);
  EXPECT_EQ(h(0, 1), 27 + 32);
  EXPECT_EQ(h(1, 0), 27 + 32);
  EXPECT_EQ(h(1, 1), 54 + 8);
}

double along_a(double a, double b) { return ebb::forward<on_pointers>(ebb::active(a, 1.0), b).second; }

TEST(NestedRules, ReverseOverForward) {
  const auto [aa, ab] = ebb::gradient<along_a>(2.0, 3.0);
  EXPECT_EQ(aa, 32);
  EXPECT_EQ(ab, 27 + 32);
}

// (a b)² + (b b)², through the rule in a loop.
double on_containers(double a, double b) {
  double sum = 0;
  for (int i = 0; i < 2; ++i) {
    const Vector y = scaled(Vector{a, b}, b);
    sum += y[i] * y[i];
  }
  return sum;
}

double slope_by_a(double a, double b) { return std::get<0>(ebb::gradient<on_containers>(a, b)); }

TEST(NestedRules, Containers) {
  const auto h = ebb::hessian<on_containers>(2.0, 3.0);
  EXPECT_EQ(h(0, 0), 18);
  EXPECT_EQ(h(0, 1), 24);
  EXPECT_EQ(h(1, 1), 8 + 108);
  EXPECT_EQ(ebb::gradient<slope_by_a>(2.0, 3.0), std::tuple(18, 24));
}

// A first derivative skips a closure whose cotangent is zero, but that zero has a derivative.
TEST(NestedRules, AtZeros) { EXPECT_EQ(ebb::hessian<on_containers>(0.0, 3.0)(0, 0), 18); }

double cubic(const Vector& x) {
  const Vector y = scaled(x, x[0]);
  return y[0] * y[1];
}

// The inner derivative is in forward mode, and the rule has only a pullback.
TEST(NestedRules, WithoutATwin) {
  EXPECT_EQ(ebb::hessian_vector_product<cubic>(ebb::active(Vector{2, 3}, Vector{1, 0})), (Vector{36, 12}));
}

double on_struct(double a, double b) { return area({a * a, b}); }

TEST(NestedRules, Structs) {
  const auto h = ebb::hessian<on_struct>(2.0, 3.0);
  EXPECT_EQ(h(0, 0), 6);
  EXPECT_EQ(h(0, 1), 4);
  EXPECT_EQ(h(1, 1), 0);
}

}  // namespace
