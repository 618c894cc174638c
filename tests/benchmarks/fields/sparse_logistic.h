// Sparse data: logistic regression on rows of differing lengths, in compressed form.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "uniform.hpp"

namespace sparse_logistic {

struct Data {
  int features;
  std::vector<std::size_t> starts;
  std::vector<int> columns;
  std::vector<double> values;
  std::vector<double> labels;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int rows = scale ? 200000 : 300, features = scale ? 20000 : 200;
  Data data{features, {0}, {}, {}, {}};
  for (int length : uniform_values<int>(rows, 5, 40, 7)) {
    data.starts.push_back(data.starts.back() + length);
    data.labels.push_back(length % 2 == 0 ? 1 : -1);
  }
  const int entries = static_cast<int>(data.starts.back());
  data.columns = uniform_values<int>(entries, 0, features, 8);
  data.values = uniform_values(entries, -1, 1, 9);
  return {data, uniform_values(features, -0.5, 0.5, 10)};
}

inline double objective(const double* x, const Data& data) {
  double loss = 0;
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    double margin = 0;
    for (std::size_t k = data.starts[row]; k < data.starts[row + 1]; ++k) margin += x[data.columns[k]] * data.values[k];
    loss += std::log1p(std::exp(-data.labels[row] * margin));
  }
  for (int j = 0; j < data.features; ++j) loss += 0.01 * x[j] * x[j];
  return loss;
}

}  // namespace sparse_logistic
