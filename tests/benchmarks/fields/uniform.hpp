// Seeded inputs for the workloads in this folder.
#pragma once

#include <cstddef>
#include <random>
#include <vector>

template <class T = double>
std::vector<T> uniform_values(int count, double low, double high, unsigned seed) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(low, high);
  std::vector<T> values(static_cast<std::size_t>(count));
  for (T& value : values) value = static_cast<T>(uniform(engine));
  return values;
}
