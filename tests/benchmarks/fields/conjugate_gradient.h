// A sparse iterative solver: the compliance of a network of springs, by conjugate gradients.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

#include "uniform.hpp"

namespace conjugate_gradient {

struct Data {
  int iterations;
  std::vector<int> ends;
  std::vector<double> load;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int nodes = scale ? 40000 : 150;
  return {{scale ? 25 : 10, uniform_values<int>(8 * nodes, 0, nodes, 32), uniform_values(nodes, -1, 1, 33)},
          uniform_values(4 * nodes, 0.5, 1.5, 34)};
}

inline double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline std::vector<double> forces(const double* stiffness, const std::vector<int>& ends, const std::vector<double>& u) {
  std::vector<double> f = u;
  for (std::size_t e = 0; e < ends.size() / 2; ++e) {
    const int a = ends[2 * e], b = ends[2 * e + 1];
    const double tension = stiffness[e] * (u[a] - u[b]);
    f[a] += tension;
    f[b] -= tension;
  }
  return f;
}

inline double objective(const double* x, const Data& data) {
  std::vector<double> u(data.load.size()), residual = data.load, direction = data.load;
  double norm = dot(residual, residual);
  for (int iteration = 0; iteration < data.iterations; ++iteration) {
    const std::vector<double> f = forces(x, data.ends, direction);
    const double step = norm / dot(direction, f);
    for (std::size_t i = 0; i < u.size(); ++i) {
      u[i] += step * direction[i];
      residual[i] -= step * f[i];
    }
    const double next = dot(residual, residual);
    for (std::size_t i = 0; i < u.size(); ++i) direction[i] = residual[i] + next / norm * direction[i];
    norm = next;
  }
  return dot(u, data.load);
}

}  // namespace conjugate_gradient
