// Machine learning: one head of self-attention, with a softmax over each row.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace attention {

struct Data {
  int tokens;
  int width;
  std::vector<float> target;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int tokens = scale ? 400 : 20, width = scale ? 64 : 16;
  return {{tokens, width, uniform_values<float>(tokens * width, -1, 1, 30)},
          uniform_values(3 * tokens * width, -1, 1, 31)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.tokens, d = data.width;
  const double *queries = x, *keys = x + n * d, *values = x + 2 * n * d;
  std::vector<double> weight(n), mixed(d);
  double loss = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      double score = 0;
      for (int k = 0; k < d; ++k) score += queries[i * d + k] * keys[j * d + k];
      weight[j] = score / std::sqrt(d);
    }
    const double top = *std::max_element(weight.begin(), weight.end());
    double total = 0;
    for (double& w : weight) total += w = std::exp(w - top);
    std::fill(mixed.begin(), mixed.end(), 0.0);
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < d; ++k) mixed[k] += weight[j] / total * values[j * d + k];
    for (int k = 0; k < d; ++k) loss += std::pow(mixed[k] - data.target[i * d + k], 2);
  }
  return loss;
}

}  // namespace attention
