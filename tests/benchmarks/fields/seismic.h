// Waves in two dimensions: the misfit of a seismic survey, as a function of the speed at each point.
#pragma once

#include <utility>
#include <vector>

#include "uniform.hpp"

namespace seismic {

struct Data {
  int side;
  std::vector<double> recorded;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int side = scale ? 200 : 24;
  return {{side, uniform_values(scale ? 400 : 40, -0.1, 0.1, 28)}, uniform_values(side * side, 0.3, 0.6, 29)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.side;
  std::vector<double> before(n * n), now(n * n), after(n * n);
  now[n / 2 * n + n / 2] = 1;
  double misfit = 0;
  for (double recorded : data.recorded) {
    for (int r = 1; r + 1 < n; ++r) {
      for (int c = 1; c + 1 < n; ++c) {
        const int i = r * n + c;
        const double curvature = now[i - 1] + now[i + 1] + now[i - n] + now[i + n] - 4 * now[i];
        after[i] = 2 * now[i] - before[i] + x[i] * x[i] * curvature;
      }
    }
    std::swap(before, now);
    std::swap(now, after);
    const double miss = now[n / 3 * n + n / 2] - recorded;
    misfit += miss * miss;
  }
  return misfit;
}

}  // namespace seismic
