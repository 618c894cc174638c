// A case is a function of a few numbers. Its value must be the plain function's, and its derivatives in both modes
// those that finite differences give.
#pragma once

#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace cases {

using Point = std::vector<double>;

struct Derivatives {
  double (*function)(const double* x);
  double (*reverse)(const double* x, double* dx, std::size_t n);
  std::pair<double, double> (*forward)(const double* x, double* dx, std::size_t n);
};

template <auto F>
static Derivatives derivatives_of() {
  return {F, [](const double* x, double* dx, std::size_t n) { return ebb::reverse<F>(ebb::active(x, dx, n)); },
          [](const double* x, double* dx, std::size_t n) { return ebb::forward<F>(ebb::active(x, dx, n)); }};
}

/// Central differences of the fourth order.
inline Point differences(const Derivatives& f, const Point& at, double step) {
  Point gradient;
  for (std::size_t i = 0; i < at.size(); ++i) {
    const auto moved = [&](double steps) {
      Point x = at;
      x[i] += steps * step;
      return f.function(x.data());
    };
    gradient.push_back((8 * (moved(1) - moved(-1)) - (moved(2) - moved(-2))) / (12 * step));
  }
  return gradient;
}

inline std::pair<double, double> along_axis(const Derivatives& f, const Point& at, std::size_t axis) {
  Point direction(at.size());
  direction[axis] = 1;
  return f.forward(at.data(), direction.data(), at.size());
}

inline void expect_gradient(const Derivatives& f, const Point& point, const Point& expected, double tolerance,
                            double least_value = 0) {
  const Point at = point;  // NOLINT(*-unnecessary-copy-initialization): a case may read the usual point as a global.
  const double value = f.function(at.data());
  const double error = tolerance * std::max(std::abs(value), least_value);
  double scale = 0;
  for (const double component : expected) scale = std::max(scale, std::abs(component));
  ASSERT_GT(scale, 0);
  // The second call finds whatever the first has left behind.
  for (int call = 0; call < 2; ++call) {
    Point gradient(at.size());
    EXPECT_NEAR(f.reverse(at.data(), gradient.data(), at.size()), value, error);
    for (std::size_t i = 0; i < at.size(); ++i) EXPECT_NEAR(gradient[i], expected[i], tolerance * scale) << "x" << i;
  }
  for (std::size_t i = 0; i < at.size(); ++i) {
    const auto [result, tangent] = along_axis(f, at, i);
    EXPECT_NEAR(result, value, error);
    EXPECT_NEAR(tangent, expected[i], tolerance * scale) << "forward along x" << i;
  }
}

inline void expect_differences(const Derivatives& f, const Point& at, double step = 1e-4, double tolerance = 1e-8) {
  expect_gradient(f, at, differences(f, at, step), tolerance);
}

/// Where eigenvalues or singular values are tied, half the digits are promised, of a value that may be zero.
inline void expect_differences_at_tie(const Derivatives& f, const Point& at, double step = 1e-3,
                                      double tolerance = 3e-7) {
  expect_gradient(f, at, differences(f, at, step), tolerance, 1);
}

/// For a function that depends on which vectors of tied values it is given.
inline void expect_arbitrary(const Derivatives& f, const Point& at) {
  Point gradient(at.size());
  EXPECT_NEAR(f.reverse(at.data(), gradient.data(), at.size()), f.function(at.data()), 1e-5);
  EXPECT_FALSE(std::all_of(gradient.begin(), gradient.end(), [](double x) { return std::isfinite(x); }));
  for (std::size_t i = 0; i < at.size(); ++i) gradient[i] = along_axis(f, at, i).second;
  EXPECT_FALSE(std::all_of(gradient.begin(), gradient.end(), [](double x) { return std::abs(x) < 1e4; })) << "forward";
}

/// For a point at which the function has no derivative.
inline void expect_undefined(const Derivatives& f, const Point& at) {
  Point gradient(at.size());
  EXPECT_NEAR(f.reverse(at.data(), gradient.data(), at.size()), f.function(at.data()), 1e-12);
  const auto is_finite = [](double x) { return std::isfinite(x); };
  EXPECT_FALSE(std::all_of(gradient.begin(), gradient.end(), is_finite));
  for (std::size_t i = 0; i < at.size(); ++i) gradient[i] = along_axis(f, at, i).second;
  EXPECT_FALSE(std::all_of(gradient.begin(), gradient.end(), is_finite)) << "forward";
}

/// Every element of a matrix, each with a weight of its own.
template <class Matrix>
double weigh(const Matrix& m) {
  double sum = 0;
  for (long j = 0; j < m.cols(); ++j)
    for (long i = 0; i < m.rows(); ++i) sum += m.coeff(i, j) * std::cos(static_cast<double>(3 * i + 5 * j));
  return sum;
}

/// An element of a matrix of full rank, with no structure, that depends on three numbers.
inline double element(const double* x, long i, long j) {
  return x[(i + 2 * j) % 3] * std::sin(static_cast<double>(1 + i * i + 7 * j + i * j)) + (i == j ? 0.5 * x[0] : 0);
}

template <class Matrix>
Matrix filled(const double* x, long rows = Matrix::RowsAtCompileTime, long cols = Matrix::ColsAtCompileTime) {
  Matrix m;
  m.resize(rows, cols);
  for (long j = 0; j < cols; ++j)
    for (long i = 0; i < rows; ++i) m.coeffRef(i, j) = static_cast<typename Matrix::Scalar>(element(x, i, j));
  return m;
}

inline const Point kUsualPoint{0.7, -0.4, 1.3};

}  // namespace cases

/// Defines a function of `const double* x`, and a test that hands its Derivatives, `f`, to the statement.
#define CASE_WITH(name, ...)                                    \
  double name(const double* x);                                 \
  TEST(Derivatives, name) {                                     \
    const cases::Derivatives f = cases::derivatives_of<name>(); \
    __VA_ARGS__;                                                \
  }                                                             \
  double name(const double* x)

#define CASE(name) CASE_WITH(name, cases::expect_differences(f, cases::kUsualPoint))
