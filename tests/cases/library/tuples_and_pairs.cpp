// Tuples are tied, joined, swapped and applied.
// at: 0.7 -0.4 1.3
// value: 11.570723354046399
// gradient: 170.432931749 -205.62755177 26.1963047181
#include <tuple>
#include <utility>

static std::pair<double, double> rotate(double a, double b) { return {a * b - b, a + b * b}; }

double probe(const double* x) {
  double a = x[0], b = x[1];
  for (int i = 0; i < 3; ++i) std::tie(a, b) = rotate(a, b);
  auto left = std::make_tuple(a, 2, b), right = std::make_tuple(x[2], 3, a * x[2]);
  if (left < right) left.swap(right);
  const auto all = std::tuple_cat(left, std::forward_as_tuple(b), right);
  return std::apply([](auto... terms) { return (... * (terms + 1)); }, all) + std::exchange(a, 0.0);
}
