// Signal processing, in classes: a cascade of biquad filters, fitted to a recording.
#pragma once

#include <cstddef>
#include <vector>

#include "uniform.hpp"

namespace equaliser {

struct Data {
  int sections;
  std::vector<float> input;
  std::vector<float> wanted;
};

struct Problem {
  Data data;
  std::vector<double> x;
};

inline Problem make(int scale) {
  const int samples = scale ? 500000 : 600, sections = 6;
  return {{sections, uniform_values<float>(samples, -1, 1, 37), uniform_values<float>(samples, -1, 1, 38)},
          uniform_values(5 * sections, 0.2, 0.6, 39)};
}

class Biquad {
 public:
  explicit Biquad(const double* c) : b0_(c[0]), b1_(c[1]), b2_(c[2]), a1_(c[3]), a2_(c[4]) {}

  double process(double in) {
    const double out = b0_ * in + s1_;
    s1_ = b1_ * in - a1_ * out + s2_;
    s2_ = b2_ * in - a2_ * out;
    return out;
  }

 private:
  double b0_, b1_, b2_, a1_, a2_;
  double s1_ = 0, s2_ = 0;
};

inline double objective(const double* x, const Data& data) {
  std::vector<Biquad> cascade;
  cascade.reserve(data.sections);
  for (int s = 0; s < data.sections; ++s) cascade.emplace_back(x + 5 * s);
  double error = 0;
  for (std::size_t t = 0; t < data.input.size(); ++t) {
    double sample = data.input[t];
    for (Biquad& section : cascade) sample = section.process(sample);
    error += (sample - data.wanted[t]) * (sample - data.wanted[t]);
  }
  return error;
}

}  // namespace equaliser
