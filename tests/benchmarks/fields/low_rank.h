// Dense algebra: the error of a low-rank factorisation, with the product formed first.
#pragma once

#include <vector>

#include "uniform.hpp"

namespace low_rank {

struct Data {
  int rows;
  int columns;
  int rank;
  std::vector<double> observed;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int n = scale ? 500 : 40, rank = scale ? 64 : 10;
  return {{n, n, rank, uniform_values(n * n, -1, 1, 19)}, uniform_values(2 * n * rank, -0.3, 0.3, 20)};
}

inline void multiply(const double* a, const double* b, int rows, int inner, int columns, double* out) {
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      double sum = 0;
      for (int k = 0; k < inner; ++k) sum += a[i * inner + k] * b[k * columns + j];
      out[i * columns + j] = sum;
    }
  }
}

inline double objective(const double* x, const Data& data) {
  std::vector<double> product(data.observed.size());
  multiply(x, x + data.rows * data.rank, data.rows, data.rank, data.columns, product.data());
  double error = 0;
  for (std::size_t i = 0; i < product.size(); ++i)
    error += (product[i] - data.observed[i]) * (product[i] - data.observed[i]);
  return error;
}

}  // namespace low_rank
