// Values pass through std::any, small and large, and through an optional vector.
// at: 0.7 -0.4 1.3
// value: -0.75319999999999998
// gradient: -1.076 1.883 -0.728
#include <any>
#include <array>
#include <optional>
#include <vector>

double probe(const double* x) {
  std::any small = x[0] * x[1], large = std::array<double, 3>{x[0], x[1], x[2] * x[2]};
  const std::any copy = large;
  large = small;
  std::optional<std::vector<double>> cache;
  if (!cache) cache.emplace(2, std::any_cast<double>(large));
  return cache->back() * std::any_cast<const std::array<double, 3>&>(copy)[2] + cache.value().front();
}
