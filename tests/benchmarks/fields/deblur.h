// Imaging, on float pixels: the misfit of a blurred image, with a smoothed total-variation penalty.
#pragma once

#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace deblur {

struct Data {
  int side;
  int taps;
  std::vector<float> kernel;
  std::vector<float> observed;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int side = scale ? 700 : 28, taps = 5;
  return {{side, taps, uniform_values<float>(taps * taps, 0, 0.08, 13), uniform_values<float>(side * side, 0, 1, 14)},
          uniform_values(side * side, 0, 1, 15)};
}

inline double objective(const double* x, const Data& data) {
  const int n = data.side, taps = data.taps;
  double misfit = 0;
  for (int r = 0; r + taps <= n; ++r) {
    for (int c = 0; c + taps <= n; ++c) {
      double blurred = 0;
      for (int i = 0; i < taps; ++i)
        for (int j = 0; j < taps; ++j) blurred += data.kernel[i * taps + j] * x[(r + i) * n + c + j];
      const double miss = blurred - data.observed[r * n + c];
      misfit += miss * miss;
    }
  }
  double variation = 0;
  for (int r = 0; r + 1 < n; ++r) {
    for (int c = 0; c + 1 < n; ++c) {
      const double down = x[(r + 1) * n + c] - x[r * n + c], right = x[r * n + c + 1] - x[r * n + c];
      variation += std::sqrt(down * down + right * right + 0.01);
    }
  }
  return misfit + 0.1 * variation;
}

}  // namespace deblur
