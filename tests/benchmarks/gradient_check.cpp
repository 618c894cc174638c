#include "gradient_check.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>

namespace ebb::bench {
namespace {

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

double error_along(const Instance& instance, const Vector& dx, const Vector& direction) {
  Vector moved(dx.size());
  const auto at = [&](double step) {
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = instance.x[i] + step * direction[i];
    return instance.function(moved);
  };
  const double claimed = dot(dx, direction);
  const double norm = std::sqrt(dot(dx, dx));
  // No one step suits every workload: a long one crosses kinks, and a short one drowns in rounding.
  double least = 1;
  for (const double step : {1e-5, 1e-6, 1e-7, 1e-8}) {
    const double measured = (at(step) - at(-step)) / (2 * step);
    least = std::min(least, std::fabs(measured - claimed) / (norm + std::fabs(measured)));
  }
  return least;
}

}  // namespace

double gradient_error(const Instance& instance, const Gradient& gradient) {
  Vector dx(instance.x.size());
  gradient(instance.x, dx);  // The call that is checked reuses this one's memory, as the timed calls do.
  const double value = gradient(instance.x, dx);
  double worst = std::min(1.0, std::fabs(value / instance.function(instance.x) - 1));

  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): runs must be repeatable.
  std::normal_distribution<double> normal;
  Vector direction(dx.size());
  for (int trial = 0; trial < 3; ++trial) {
    for (double& component : direction) component = normal(engine);
    worst = std::max(worst, error_along(instance, dx, direction));
  }
  return worst;
}

}  // namespace ebb::bench
