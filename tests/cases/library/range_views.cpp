// Views filter, transform and reverse active values lazily.
// at: 0.7 -0.4 1.3
// value: 0.14952000000000001
// gradient: 0.3704 -0.7476 0.1456
// flags: -std=c++20
#include <ranges>
#include <vector>

double probe(const double* x) {
  const std::vector<double> values(x, x + 3);
  double total = 0;
  for (const double t : values | std::views::filter([](double v) { return v > 0; }) |
                            std::views::transform([&](double v) { return v * v * x[1]; }) | std::views::reverse)
    total = 0.5 * total + t;
  for (const int i : std::views::iota(0) | std::views::take(2)) total *= x[i];
  return total;
}
