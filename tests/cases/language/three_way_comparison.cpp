// A defaulted <=> orders structs, which a constrained template and designated initialisers make.
// at: 0.7 -0.4 1.3
// value: 6.5640000000000009
// gradient: -0.56 0.49 10.4
// flags: -std=c++20
#include <compare>
#include <concepts>

struct Key {
  int rank;
  double weight;
  auto operator<=>(const Key&) const = default;
};

template <std::totally_ordered T>
const T& larger(const T& a, const T& b) {
  return a < b ? b : a;
}

consteval int doubled(int n) { return 2 * n; }

double probe(const double* x) {
  const Key a{.rank = 1, .weight = x[0] * x[1]}, b{.rank = 1, .weight = x[2] * x[2]};
  const auto scale = []<std::floating_point T>(T t) { return doubled(2) * t; };
  return scale(larger(a, b).weight) + ((x[0] <=> x[1]) > 0 ? x[0] * a.weight : 0) + (a == b ? 1 : 0);
}
