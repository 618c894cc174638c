// Recursion: the squared error of a soft decision tree.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "uniform.hpp"

namespace soft_trees {

struct Data {
  int leaves;
  int features;
  std::vector<double> samples;
  std::vector<double> targets;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int leaves = scale ? 128 : 16, features = 6, count = scale ? 8000 : 60;
  return {{leaves, features, uniform_values(count * features, -1, 1, 40), uniform_values(count, -1, 1, 41)},
          uniform_values(leaves * features + leaves, -1, 1, 42)};
}

inline double predict(const double* x, const Data& data, const double* sample, int node) {
  if (node >= data.leaves) return x[data.leaves * data.features + node - data.leaves];
  double score = 0;
  for (int k = 0; k < data.features; ++k) score += x[node * data.features + k] * sample[k];
  const double left = 1 / (1 + std::exp(-score));
  return left * predict(x, data, sample, 2 * node) + (1 - left) * predict(x, data, sample, 2 * node + 1);
}

inline double objective(const double* x, const Data& data) {
  double error = 0;
  for (std::size_t i = 0; i < data.targets.size(); ++i) {
    const double miss = predict(x, data, &data.samples[i * data.features], 1) - data.targets[i];
    error += miss * miss;
  }
  return error;
}

}  // namespace soft_trees
