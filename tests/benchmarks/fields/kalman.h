// State estimation: the likelihood of a Kalman filter, on small matrices that are passed by value.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "uniform.hpp"

namespace kalman {

constexpr std::size_t kStates = 4;
using Vector = std::array<double, kStates>;
using Matrix = std::array<Vector, kStates>;

struct Data {
  std::vector<double> observed;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  return {{uniform_values(scale ? 150000 : 150, -1, 1, 23)}, uniform_values(kStates * kStates + 2, 0.05, 0.25, 24)};
}

/// a times the transpose of b.
inline Matrix times_transpose(const Matrix& a, const Matrix& b) {
  Matrix c{};
  for (std::size_t i = 0; i < kStates; ++i)
    for (std::size_t j = 0; j < kStates; ++j)
      for (std::size_t k = 0; k < kStates; ++k) c[i][j] += a[i][k] * b[j][k];
  return c;
}

inline double objective(const double* x, const Data& data) {
  Matrix f{};
  Matrix p{};
  Vector mean{};
  for (std::size_t i = 0; i < kStates; ++i) {
    for (std::size_t j = 0; j < kStates; ++j) f[i][j] = x[i * kStates + j];
    p[i][i] = 1;
  }
  const double process = x[kStates * kStates], noise = x[kStates * kStates + 1];
  double likelihood = 0;
  for (double y : data.observed) {
    Vector predicted{};
    for (std::size_t i = 0; i < kStates; ++i)
      for (std::size_t j = 0; j < kStates; ++j) predicted[i] += f[i][j] * mean[j];
    p = times_transpose(f, times_transpose(f, p));
    for (std::size_t i = 0; i < kStates; ++i) p[i][i] += process;
    const double variance = p[0][0] + noise, miss = y - predicted[0];
    const Vector column = p[0];
    for (std::size_t i = 0; i < kStates; ++i) {
      const double gain = column[i] / variance;
      mean[i] = predicted[i] + gain * miss;
      for (std::size_t j = 0; j < kStates; ++j) p[i][j] -= gain * column[j];
    }
    likelihood += std::log(variance) + miss * miss / variance;
  }
  return likelihood;
}

}  // namespace kalman
