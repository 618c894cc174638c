// A factorisation: the negative log-likelihood of a Gaussian process, by Cholesky's method in place.
#pragma once

#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace cholesky {

struct Data {
  int n;
  std::vector<double> t;
  std::vector<double> y;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int n = scale ? 400 : 32;
  return {{n, uniform_values(n, 0, 20, 2), uniform_values(n, -1, 1, 3)}, {1.2, 0.7, 0.3}};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.n;
  std::vector<double> a(n * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      const double gap = data.t[i] - data.t[j];
      a[i * n + j] = x[0] / (1 + x[1] * gap * gap);
    }
    a[i * n + i] += x[2];
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      double sum = a[i * n + j];
      for (int k = 0; k < j; ++k) sum -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = i == j ? std::sqrt(sum) : sum / a[j * n + j];
    }
  }
  std::vector<double> z(data.y);
  double value = 0;
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < i; ++k) z[i] -= a[i * n + k] * z[k];
    z[i] /= a[i * n + i];
    value += 0.5 * z[i] * z[i] + std::log(a[i * n + i]);
  }
  return value;
}

}  // namespace cholesky
