// A chain of springs hangs between two hooks. Newton's method finds its shape from the gradient and the Hessian of its
// energy. Then ebb::implicit tells how its sag answers to its load, without differentiating the iterations.
//   ebb++ -O2 examples/newton.cpp -o newton && ./newton
#include <ebb/ebb.h>

#include <cmath>
#include <cstdio>
#include <vector>

namespace {

using Vector = std::vector<double>;

constexpr std::size_t kJoints = 9;
constexpr double kSpacing = 1.0 / (kJoints + 1);

/// `shape` is x and y for each joint. The hooks are at (0, 0) and (1, 0).
double energy(const Vector& shape, double load) {
  constexpr double kStiffness = 100;
  constexpr double kRestLength = 0.8 * kSpacing;
  double total = 0;
  double x = 0;
  double y = 0;
  for (std::size_t i = 0; i <= kJoints; ++i) {
    const double next_x = i < kJoints ? shape[2 * i] : 1;
    const double next_y = i < kJoints ? shape[2 * i + 1] : 0;
    const double stretch = std::hypot(next_x - x, next_y - y) - kRestLength;
    total += kStiffness / 2 * stretch * stretch + load * next_y;
    x = next_x;
    y = next_y;
  }
  return total;
}

/// Zero where the chain is at rest.
Vector imbalance(const Vector& shape, double load) { return ebb::gradient<energy>(ebb::wrt(shape), load); }

/// For a positive definite matrix, which needs no pivoting.
Vector solve(ebb::Matrix<double> a, Vector b) {
  for (std::size_t k = 0; k < b.size(); ++k) {
    for (std::size_t i = 0; i < b.size(); ++i) {
      const double factor = i == k ? 0 : a(i, k) / a(k, k);
      for (std::size_t j = k; j < b.size(); ++j) a(i, j) -= factor * a(k, j);
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t i = 0; i < b.size(); ++i) b[i] /= a(i, i);
  return b;
}

[[no_derivative]] Vector settle(double load, bool shows_steps) {
  Vector shape(2 * kJoints);
  for (std::size_t i = 0; i < kJoints; ++i) shape[2 * i] = kSpacing * static_cast<double>(i + 1);
  for (int step = 0; step < 20; ++step) {
    const Vector gradient = imbalance(shape, load);
    double norm = 0;
    for (const double force : gradient) norm = std::hypot(norm, force);
    if (shows_steps) std::printf("step %d: energy %.12f, gradient %.1e\n", step, energy(shape, load), norm);
    if (norm < 1e-12) break;
    ebb::update(shape, solve(ebb::hessian<energy>(ebb::wrt(shape), load), gradient), -1);
  }
  return shape;
}

double sag(double load) { return -ebb::implicit<imbalance>(settle(load, false), load)[kJoints]; }

}  // namespace

int main() {
  constexpr double kLoad = 0.5;
  settle(kLoad, true);
  const auto [value, slope] = ebb::value_and_gradient<sag>(kLoad);
  const double by_differences = (sag(kLoad + 1e-5) - sag(kLoad - 1e-5)) / 2e-5;
  std::printf("The sag is %.6f, and grows by %.6f for a unit of load (%.6f by differences).\n", value, slope,
              by_differences);
  return std::fabs(slope - by_differences) < 1e-6 ? 0 : 1;
}
