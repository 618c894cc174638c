// Risk: the value of a book of bonds, discounted on a curve that is interpolated between its pillars.
#pragma once

#include <cmath>
#include <vector>

#include "uniform.hpp"

namespace yield_curve {

struct Bond {
  double coupon;
  double first;
  int payments;
};

struct Data {
  int pillars;
  std::vector<Bond> bonds;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  Problem problem{{32, {}}, uniform_values(32, 0.01, 0.05, 17)};
  for (double u : uniform_values(scale ? 40000 : 50, 0, 1, 18))
    problem.data.bonds.push_back({0.05 * u, 0.5 * u, 2 + static_cast<int>(1000 * u) % 58});
  return problem;
}

inline double discount(const double* rates, double t) {
  const int pillar = static_cast<int>(t);
  const double w = t - pillar;
  return std::exp(-t * ((1 - w) * rates[pillar] + w * rates[pillar + 1]));
}

inline double objective(const double* x, const Data& data) {
  double value = 0;
  for (const Bond& bond : data.bonds) {
    for (int k = 0; k < bond.payments; ++k) value += 0.5 * bond.coupon * discount(x, bond.first + 0.5 * k);
    value += discount(x, bond.first + 0.5 * (bond.payments - 1));
  }
  return value;
}

}  // namespace yield_curve
