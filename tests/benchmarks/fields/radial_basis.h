// Classes and standard algorithms: the root-mean-square error of a network of radial basis functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "uniform.hpp"

namespace radial_basis {

struct Data {
  int dim;
  int units;
  std::vector<std::vector<double>> samples;
  std::vector<double> targets;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int dim = scale ? 12 : 4, units = scale ? 40 : 10, count = scale ? 20000 : 120;
  Problem problem{{dim, units, {}, uniform_values(count, -1, 1, 11)}, uniform_values(units * (dim + 2), 0.2, 1, 12)};
  for (int i = 0; i < count; ++i) problem.data.samples.push_back(uniform_values(dim, 0, 1, 100 + i));
  return problem;
}

class Unit {
 public:
  Unit(const double* parameters, int dim)
      : weight_(parameters[0]), width_(parameters[1]), centre_(parameters + 2), dim_(dim) {}

  double operator()(const std::vector<double>& sample) const {
    const auto squared_gap = [](double a, double b) { return (a - b) * (a - b); };
    const double distance =
        std::inner_product(centre_, centre_ + dim_, sample.begin(), 0.0, std::plus<>(), squared_gap);
    return weight_ * std::exp(-width_ * distance);
  }

 private:
  double weight_;
  double width_;
  const double* centre_;
  int dim_;
};

inline double objective(const double* x, const Data& data) {
  double error = 0;
  for (std::size_t i = 0; i < data.samples.size(); ++i) {
    double prediction = 0;
    for (int u = 0; u < data.units; ++u) prediction += Unit(x + u * (data.dim + 2), data.dim)(data.samples[i]);
    error += std::pow(prediction - data.targets[i], 2);
  }
  return std::sqrt(error / static_cast<double>(data.samples.size()));
}

}  // namespace radial_basis
