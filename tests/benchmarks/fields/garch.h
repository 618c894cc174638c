// A filter: the log-likelihood of a GARCH(1, 1) model of volatility.
#pragma once

#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace garch {

struct Data {
  std::vector<double> returns;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) { return {{uniform_values(scale ? 1500000 : 1500, -1, 1, 4)}, {0.01, 0.05, 0.1, 0.8}}; }

inline double objective(const double* x, const Data& data) {
  const double mean = x[0], omega = x[1], alpha = x[2], beta = x[3];
  double variance = omega / (1 - alpha - beta);
  double likelihood = 0;
  for (double observed : data.returns) {
    const double shock = observed - mean;
    likelihood -= 0.5 * (std::log(variance) + shock * shock / variance);
    variance = omega + alpha * shock * shock + beta * variance;
  }
  return likelihood;
}

}  // namespace garch
