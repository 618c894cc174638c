// Elimination with pivoting: the power in a dense network of resistors.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "uniform.hpp"

namespace circuit {

struct Data {
  int n;
  std::vector<double> current;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int n = scale ? 350 : 24;
  return {{n, uniform_values(n, -1, 1, 26)}, uniform_values(n * n, 0.1, 1, 27)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.n;
  std::vector<double> a(n * n), v = data.current;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i * n + j] = i == j ? n * x[i * n + j] + 3 : -x[i * n + j];
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int i = k + 1; i < n; ++i)
      if (std::abs(a[i * n + k]) > std::abs(a[pivot * n + k])) pivot = i;
    for (int j = 0; j < n; ++j) std::swap(a[k * n + j], a[pivot * n + j]);
    std::swap(v[k], v[pivot]);
    for (int i = k + 1; i < n; ++i) {
      const double factor = a[i * n + k] / a[k * n + k];
      for (int j = k + 1; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
      v[i] -= factor * v[k];
    }
  }
  double power = 0;
  for (int i = n - 1; i >= 0; --i) {
    for (int j = i + 1; j < n; ++j) v[i] -= a[i * n + j] * v[j];
    v[i] /= a[i * n + i];
    power += v[i] * data.current[i];
  }
  return power;
}

}  // namespace circuit
