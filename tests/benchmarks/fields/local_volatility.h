// An implicit PDE: an option's price under local volatility, with a tridiagonal solve at each step.
#pragma once

#include <algorithm>
#include <vector>

#include "uniform.hpp"

namespace local_volatility {

struct Data {
  int points;
  int steps;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int points = scale ? 800 : 50;
  return {{points, scale ? 1200 : 25}, uniform_values(points, 0.15, 0.3, 25)};
}

inline void solve_tridiagonal(const std::vector<double>& below, const std::vector<double>& diagonal,
                              const std::vector<double>& above, std::vector<double>& v) {
  const int n = static_cast<int>(v.size());
  std::vector<double> ratio(n);
  ratio[0] = above[0] / diagonal[0];
  v[0] /= diagonal[0];
  for (int i = 1; i < n; ++i) {
    const double pivot = diagonal[i] - below[i] * ratio[i - 1];
    ratio[i] = above[i] / pivot;
    v[i] = (v[i] - below[i] * v[i - 1]) / pivot;
  }
  for (int i = n - 2; i >= 0; --i) v[i] -= ratio[i] * v[i + 1];
}

inline double objective(const double* x, const Data& data) {
  const int n = data.points;
  const double dt = 1.0 / data.steps, rate = 0.03;
  std::vector<double> value(n), below(n), diagonal(n, 1.0), above(n);
  for (int i = 0; i < n; ++i) value[i] = std::max(2.0 * i / n - 1, 0.0);
  for (int step = 0; step < data.steps; ++step) {
    for (int i = 1; i + 1 < n; ++i) {
      const double diffusion = 0.5 * x[i] * x[i] * (1 + step * dt) * i * i * dt, drift = 0.5 * rate * i * dt;
      below[i] = drift - diffusion;
      diagonal[i] = 1 + 2 * diffusion + rate * dt;
      above[i] = -drift - diffusion;
    }
    solve_tridiagonal(below, diagonal, above, value);
  }
  return value[n / 2];
}

}  // namespace local_volatility
