// Dynamic programming: the scaled forward algorithm of a hidden Markov model.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "uniform.hpp"

namespace hidden_markov {

struct Data {
  int states;
  int symbols;
  std::vector<int> observed;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int states = scale ? 48 : 8, symbols = 10;
  return {{states, symbols, uniform_values<int>(scale ? 6000 : 250, 0, symbols, 5)},
          uniform_values(states * (states + symbols), 0.1, 1, 6)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.states;
  const double* transition = x;
  const double* emission = x + n * n;
  std::vector<double> alpha(n, 1.0 / n), next(n);
  double likelihood = 0;
  for (int symbol : data.observed) {
    double total = 0;
    for (int to = 0; to < n; ++to) {
      double sum = 0;
      for (int from = 0; from < n; ++from) sum += transition[to * n + from] * alpha[from];
      next[to] = sum * emission[symbol * n + to];
      total += next[to];
    }
    for (double& p : next) p /= total;
    likelihood += std::log(total);
    std::swap(alpha, next);
  }
  return likelihood;
}

}  // namespace hidden_markov
