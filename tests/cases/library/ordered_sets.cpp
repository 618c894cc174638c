// Active values are the keys of a set and of a multimap.
// at: 0.7 -0.4 1.3
// value: 0.16589999999999994
// gradient: 1.511 0.7 0.343
#include <map>
#include <set>

double probe(const double* x) {
  std::set<double> knots{x[0], x[1], x[2], x[0] * x[1]};
  knots.erase(knots.begin());
  std::multimap<double, double, std::greater<>> heights;
  for (const double knot : knots) heights.emplace(knot, knot * knot * x[2]);
  const auto copy = heights;
  const auto below = copy.upper_bound(1.0);
  return below->first * below->second + *knots.lower_bound(-1.0);
}
