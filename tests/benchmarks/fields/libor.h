// Monte Carlo with a state: a caplet under the LIBOR market model.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace libor {

struct Data {
  int rates;
  int paths;
  std::vector<double> shocks;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int rates = scale ? 40 : 12, paths = scale ? 1500 : 16;
  return {{rates, paths, uniform_values(rates * paths, -1.7, 1.7, 35)}, uniform_values(2 * rates, 0.04, 0.2, 36)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.rates;
  const double delta = 0.25, *volatility = x + n;
  double price = 0;
  for (int path = 0; path < data.paths; ++path) {
    std::vector<double> rate(x, x + n);
    double discount = 1;
    for (int step = 0; step + 1 < n; ++step) {
      const double shock = std::sqrt(delta) * data.shocks[path * n + step];
      discount /= 1 + delta * rate[step];
      double drift = 0;
      for (int i = step + 1; i < n; ++i) {
        const double sigma = volatility[i - step - 1];
        drift += delta * sigma * rate[i] / (1 + delta * rate[i]);
        rate[i] *= std::exp(sigma * (delta * (drift - 0.5 * sigma) + shock));
      }
    }
    price += discount * std::max(rate[n - 1] - 0.03, 0.0);
  }
  return price / data.paths;
}

}  // namespace libor
