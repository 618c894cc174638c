// ebb::implicit with many unknowns, and with the program's own linear solver.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <vector>

namespace {

using Vector = std::vector<double>;

constexpr int kSide = 30;
constexpr int kSize = kSide * kSide;

/// Equation i is that of this node. Any shift but zero leaves zeros on the diagonal.
int shift = 0;

// Convection and diffusion on a grid, and a term that ties one node to all the others.
Vector flow(const Vector& u) {
  Vector r(kSize);
  for (int i = 0; i < kSize; ++i) {
    const auto at = [&](int node) { return node >= 0 && node < kSize ? u[node] : 0; };
    r[(i + shift) % kSize] =
        4 * u[i] + u[i] * u[i] * u[i] - 1.3 * at(i - 1) - 0.7 * at(i + 1) - at(i - kSide) - at(i + kSide);
  }
  for (const double each : u) r[shift] += 1e-3 * each;
  return r;
}

Vector profile(double t) {
  Vector u(kSize);
  for (int i = 0; i < kSize; ++i) u[i] = std::sin(t * (i % 7));
  return u;
}

Vector imbalance(const Vector& u, const Vector& load) {
  Vector r = flow(u);
  for (int i = 0; i < kSize; ++i) r[i] -= load[i];
  return r;
}

double weigh(const Vector& u) {
  double sum = 0;
  for (std::size_t i = 0; i < u.size(); ++i) sum += u[i] * u[i] * static_cast<double>(i % 5);
  return sum;
}

double directly(double t) { return weigh(profile(t)); }

// The load is the one whose root is the profile.
double by_root(double t) { return weigh(ebb::implicit<imbalance>(profile(t), flow(profile(t)))); }

TEST(Roots, OfASparseResidual) {
  const double slope = ebb::gradient<directly>(0.4);
  const double curvature = ebb::hessian<directly>(0.4)(0, 0);
  for (shift = 0; shift < 200; shift += 101) {
    EXPECT_NEAR(ebb::gradient<by_root>(0.4), slope, 1e-10 * std::abs(slope));
    EXPECT_NEAR(ebb::hessian<by_root>(0.4)(0, 0), curvature, 1e-10 * std::abs(curvature));
  }
}

Vector first_is_missing(const Vector& u, double t) {
  Vector r(u.size());
  for (std::size_t i = 0; i < u.size(); ++i) r[i] = u[std::max<std::size_t>(i, 1)] - t;
  return r;
}

double singular(double t) { return ebb::implicit<first_is_missing>(Vector(kSize, t), t)[0]; }

TEST(Roots, RefuseASingularJacobian) { EXPECT_THROW(ebb::gradient<singular>(1.0), std::domain_error); }

Vector staircase(const Vector& x, double t) { return {x[0] * x[0] - t, x[1] - t * x[0]}; }

// It is t sqrt(t).
double with_own_solver(double t) {
  const double x = std::sqrt(t);
  const auto factors = std::make_shared<const Vector>(Vector{2 * x, t});
  const auto solve = [factors](const Vector& b, bool transposed) {
    const double pivot = (*factors)[0], below = (*factors)[1];
    return transposed ? Vector{(b[0] + below * b[1]) / pivot, b[1]} : Vector{b[0] / pivot, b[1] + below * b[0] / pivot};
  };
  return ebb::implicit_with<staircase>(solve, Vector{x, t * x}, t)[1];
}

TEST(Roots, WithTheProgramsOwnSolver) {
  EXPECT_EQ(with_own_solver(4), 8);
  EXPECT_NEAR(ebb::gradient<with_own_solver>(4.0), 3, 1e-14);
  EXPECT_NEAR(ebb::forward<with_own_solver>(ebb::active(4.0, 1.0)).second, 3, 1e-14);
  EXPECT_NEAR(ebb::hessian<with_own_solver>(4.0)(0, 0), 0.375, 1e-14);
}

}  // namespace
