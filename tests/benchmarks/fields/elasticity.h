// Finite elements: the neo-Hookean energy of a triangle mesh, as a function of its nodes' positions.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace elasticity {

struct Triangle {
  std::array<int, 3> nodes;
  double area;
  double inverse_rest[2][2];
};

struct Data {
  double mu;
  double lambda;
  std::vector<Triangle> triangles;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int side = scale ? 500 : 20;
  Problem problem{{1.0, 2.0, {}}, uniform_values(2 * side * side, -0.1, 0.1, 1)};
  for (int node = 0; node < side * side; ++node) {
    const int row = node / side, column = node % side;
    problem.x[2 * node] += column;
    problem.x[2 * node + 1] += row;
    if (row + 1 == side || column + 1 == side) continue;
    problem.data.triangles.push_back({{node, node + 1, node + side}, 0.5, {{1, 0}, {0, 1}}});
    problem.data.triangles.push_back({{node + side + 1, node + side, node + 1}, 0.5, {{-1, 0}, {0, -1}}});
  }
  return problem;
}

inline double objective(const double* x, const Data& data) {
  double energy = 0;
  for (const Triangle& triangle : data.triangles) {
    double edges[2][2];
    for (int axis = 0; axis < 2; ++axis)
      for (int k = 0; k < 2; ++k)
        edges[axis][k] = x[2 * triangle.nodes[k + 1] + axis] - x[2 * triangle.nodes[0] + axis];
    double f[2][2] = {};
    for (int i = 0; i < 2; ++i)
      for (int j = 0; j < 2; ++j)
        for (int k = 0; k < 2; ++k) f[i][j] += edges[i][k] * triangle.inverse_rest[k][j];
    const double stretch = f[0][0] * f[0][0] + f[0][1] * f[0][1] + f[1][0] * f[1][0] + f[1][1] * f[1][1];
    const double log_j = std::log(f[0][0] * f[1][1] - f[0][1] * f[1][0]);
    energy += triangle.area * (0.5 * data.mu * (stretch - 2) - data.mu * log_j + 0.5 * data.lambda * log_j * log_j);
  }
  return energy;
}

}  // namespace elasticity
