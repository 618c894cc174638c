// Dynamic programming over a table: the soft dynamic time warping distance between two series.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace alignment {

struct Data {
  int n;
  std::vector<double> reference;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int n = scale ? 500 : 18;
  return {{n, uniform_values(n, -1, 1, 21)}, uniform_values(n, -1, 1, 22)};
}

inline double soft_min(double a, double b, double c) {
  const double least = std::min({a, b, c});
  return least - std::log(std::exp(least - a) + std::exp(least - b) + std::exp(least - c));
}

inline double objective(const double* x, const Data& data) {
  const int n = data.n;
  std::vector<std::vector<double>> cost(n + 1, std::vector<double>(n + 1, 50.0));
  cost[0][0] = 0;
  for (int i = 1; i <= n; ++i) {
    for (int j = 1; j <= n; ++j) {
      const double gap = x[i - 1] - data.reference[j - 1];
      cost[i][j] = gap * gap + soft_min(cost[i - 1][j], cost[i][j - 1], cost[i - 1][j - 1]);
    }
  }
  return cost[n][n];
}

}  // namespace alignment
