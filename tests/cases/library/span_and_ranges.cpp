// Range algorithms transform a span, and sort with a projection.
// at: 0.7 -0.4 1.3
// value: 2.6666087500000004
// gradient: 2.0267325 1.1918725 6.1537125
// flags: -std=c++20
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

static double weighted(std::span<const double> values) {
  double total = 0;
  for (const double t : values.subspan(1)) total = 0.5 * total + t * values.front();
  return total;
}

double probe(const double* x) {
  std::array<double, 4> values{};
  std::ranges::transform(std::span(x, 3), values.begin(), [](double t) { return t * t * t; });
  values[3] = std::lerp(x[0], x[1], 0.25);
  std::ranges::sort(values, std::ranges::greater{}, [](double t) { return std::fabs(t); });
  return weighted(values) + std::ranges::max(values);
}
