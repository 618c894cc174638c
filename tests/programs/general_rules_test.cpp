// Rules whose parameters or results are containers, structs or pointers.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "scoped_budget.h"

using Vector = std::vector<double>;

// The rules' slopes are ten times the true ones where a test must tell the two apart.
Vector scaled(const Vector& x, double factor) {
  Vector y = x;
  for (double& element : y) element *= factor;
  return y;
}

int rule_calls = 0;
std::array<bool, 2> last_wanted;
const auto closures = std::make_shared<int>();

[[derivative_of(scaled)]] auto scaled_derivative(const Vector& x, double factor) {
  ++rule_calls;
  return ebb::with_pullback(scaled(x, factor),
                            [x = x, factor, counted = closures](const Vector& v, ebb::Wanted wanted) {
                              last_wanted = {wanted[0], wanted[1]};
                              double d_factor = 0;
                              for (std::size_t i = 0; i < x.size(); ++i) d_factor += v[i] * x[i];
                              return std::tuple{wanted[0] ? scaled(v, 10 * factor) : Vector(), d_factor};
                            });
}

double through_scaled(const Vector& x, double factor) {
  Vector y = scaled(x, factor);
  y[0] *= y[1];
  return y[0];
}

TEST(GeneralRules, WinOverTheBody) {
  const auto [dx, d_factor] = ebb::gradient<through_scaled>(Vector{2, 3}, 5.0);
  EXPECT_EQ(dx, (Vector{750, 500}));
  EXPECT_EQ(d_factor, 60);
  EXPECT_EQ(closures.use_count(), 1);
}

TEST(GeneralRules, AreToldWhatIsWanted) {
  EXPECT_EQ(ebb::gradient<through_scaled>(Vector{2, 3}, ebb::wrt(5.0)), 60);
  EXPECT_EQ(last_wanted, (std::array{false, true}));
}

TEST(GeneralRules, KeepTheirClosuresForAPullback) {
  {
    const auto [value, pullback] = ebb::value_with_pullback<scaled>(Vector{2, 3}, 5.0);
    EXPECT_EQ(value, (Vector{10, 15}));
    EXPECT_EQ(closures.use_count(), 2);
    EXPECT_EQ(pullback({1, 0}), std::tuple(Vector{50, 0}, 2.0));
    EXPECT_EQ(pullback({0, 1}), std::tuple(Vector{0, 50}, 3.0));
    EXPECT_THROW(pullback({1}), std::invalid_argument);
  }
  EXPECT_EQ(closures.use_count(), 1);
}

double in_a_loop(double x) {
  Vector y{x, 1};
  for (int i = 0; i < 3; ++i) y = scaled(y, 2);
  return y[0] + scaled({1, 2}, 3)[1];
}

TEST(GeneralRules, AreSkippedForConstants) {
  rule_calls = 0;
  EXPECT_EQ(ebb::value_and_gradient<in_a_loop>(1.0), std::pair(14.0, 8000.0));
  EXPECT_EQ(rule_calls, 3);
}

struct Polar {
  double radius;
  float angle;
};

struct Point {
  double x;
  double y;
  double norm() const;
};

Polar to_polar(Point p) { return {std::hypot(p.x, p.y), static_cast<float>(std::atan2(p.y, p.x))}; }
double Point::norm() const { return std::hypot(x, y); }

[[derivative_of(to_polar)]] auto to_polar_derivative(Point p) {
  const Polar q = to_polar(p);
  return ebb::with_pullback(q, [p, r = q.radius](Polar v) {
    return Point{(v.radius * p.x - v.angle * p.y / r) / r, (v.radius * p.y + v.angle * p.x / r) / r};
  });
}

[[derivative_of(&Point::norm)]] auto norm_derivative(const Point& p) {
  return ebb::with_pullback(p.norm(), [](double v) { return Point{100 * v, 1000 * v}; });
}

double through_structs(double x, double y) {
  const Polar q = to_polar({x, y});
  return q.radius + 25 * q.angle + Point{x, 2 * y}.norm();
}

TEST(GeneralRules, TakeAndGiveStructs) {
  const auto [dx, dy] = ebb::gradient<through_structs>(3.0, 4.0);
  EXPECT_NEAR(dx, 0.6 - 4 + 100, 1e-6);
  EXPECT_NEAR(dy, 0.8 + 3 + 2000, 1e-6);
}

extern "C" void axpy(int n, double a, const double* x, double* y) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

[[derivative_of(axpy)]] auto axpy_derivative(int n, double a, const double* x, double* y) {
  const auto dx = ebb::reads(x, n);
  const auto dy = ebb::updates(y, n);
  Vector saved(x, x + n);
  axpy(n, a, x, y);
  return ebb::with_pullback([=] {
    double da = 0;
    for (int i = 0; i < n; ++i) {
      dx[i] += a * dy[i];
      da += saved[i] * dy[i];
    }
    return da;
  });
}

double squares(int n, const double* x, double* y) {
  for (int i = 0; i < n; ++i) y[i] = x[i] * x[i];
  return y[0];
}

[[derivative_of(squares)]] auto squares_derivative(int n, const double* x, double* y) {
  const auto dx = ebb::reads(x, n);
  const auto dy = ebb::writes(y, n);
  Vector saved(x, x + n);
  return ebb::with_pullback(squares(n, x, y), [=](double v) {
    for (int i = 0; i < n; ++i) dx[i] += 2 * saved[i] * (dy[i] + (i == 0 ? v : 0));
  });
}

// With y = (x0 + x0 x1, x0 + x1 x1) after axpy, this is 2 y0^2 + y1^2.
double through_pointers(const double* x, double* scratch) {
  scratch[0] = scratch[1] = x[0];
  axpy(2, x[1], x, scratch);
  const double first = squares(2, scratch, scratch);
  return first + scratch[0] + scratch[1];
}

TEST(PointerRules, AreHandedShadows) {
  const double x[] = {2, 3};
  double dx[2] = {};
  double scratch[2] = {};
  EXPECT_EQ(ebb::reverse<through_pointers>(ebb::active(x, dx, 2), scratch), 249);
  EXPECT_EQ(dx[0], 32 * 4 + 22);
  EXPECT_EQ(dx[1], 32 * 2 + 22 * 6);
}

TEST(PointerRules, ServeTheFunctionThatIsAskedFor) {
  const double x[] = {2, 3};
  double y[] = {7, 7};
  double dx[2] = {};
  double dy[] = {1, 10};
  ebb::reverse<squares>(2, ebb::active(x, dx, 2), ebb::active(y, dy, 2));
  EXPECT_EQ(Vector(dx, dx + 2), (Vector{8, 60}));
  EXPECT_EQ(Vector(dy, dy + 2), (Vector{0, 0}));
}

double first_of(const double* x) { return x[0]; }

[[derivative_of(first_of)]] auto forgetful_derivative(const double* x) {
  return ebb::with_pullback(first_of(x), [](double /*v*/) {});
}

TEST(PointerRules, MustDeclareEachPointer) {
  const double x = 2;
  double dx = 0;
  EXPECT_THROW(ebb::reverse<first_of>(ebb::active(&x, &dx, 1)), std::logic_error);
  EXPECT_THROW(ebb::reads(&x, 1), std::logic_error);
}

// ---- What closures keep alive counts against the tape budget, once; what the program has too does not ----

struct Saved {
  int label = 0;
  std::map<int, std::vector<std::unique_ptr<std::array<int, 2000>>>> owned;
  std::shared_ptr<const Vector> shared;
};

enum class Keeping { Nothing, Values, Nested, OwnShared, ProgramsShared };
const auto programs_table = std::make_shared<const Vector>(1'000'000);

double first_doubled(const Vector& x, Keeping /*keeping*/) { return 2 * x[0]; }

// Keeps 8,000 bytes of its own, if any.
[[derivative_of(first_doubled)]] auto first_doubled_derivative(const Vector& x, Keeping keeping) {
  Saved saved;
  if (keeping == Keeping::Nested) saved.owned[0].push_back(std::make_unique<std::array<int, 2000>>());
  if (keeping == Keeping::OwnShared) saved.shared = std::make_shared<const Vector>(1000);
  if (keeping == Keeping::ProgramsShared) saved.shared = programs_table;
  const std::size_t size = x.size();
  const Vector values(keeping == Keeping::Values ? 1000 : 0);
  const auto again = saved.shared;
  return ebb::with_pullback(2 * x[0], [=, saved = std::move(saved)](double v) {
    return Vector(size, again == saved.shared && values.size() <= 1000 ? 2 * v : 0);
  });
}

double doubled_often(const Vector& x, Keeping keeping) {
  double sum = 0;
  for (int i = 0; i < 100; ++i) sum += first_doubled(x, keeping);
  return sum;
}

TEST(Budget, CountsWhatClosuresKeep) {
  const auto slope = [](std::size_t bytes, Keeping keeping) {
    const Budget budget(bytes);
    const Vector x{1};
    Vector dx{0};
    ebb::reverse<doubled_often>(ebb::active(x, dx), keeping);
    return dx[0];
  };
  for (const Keeping keeping : {Keeping::Values, Keeping::Nested, Keeping::OwnShared}) {
    EXPECT_THROW(slope(700'000, keeping), ebb::OutOfTape);
    EXPECT_EQ(slope(1'000'000, keeping), 200);
  }
  for (const Keeping keeping : {Keeping::Nothing, Keeping::ProgramsShared}) EXPECT_EQ(slope(200'000, keeping), 200);
}
