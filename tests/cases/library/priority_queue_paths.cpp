// Dijkstra's algorithm, with a priority queue of active distances.
// at: 0.7 -0.4 1.3
// value: 1.8576000000000001
// gradient: 3.02 -2.416 0.86
#include <functional>
#include <limits>
#include <queue>
#include <vector>

double probe(const double* x) {
  using Edge = std::pair<double, int>;
  const std::vector<Edge> edges[] = {{{x[0], 1}, {x[2] * x[2], 2}}, {{x[1] * x[1], 2}, {3, 3}}, {{x[2], 3}}, {}};
  std::vector<double> best(4, std::numeric_limits<double>::infinity());
  std::priority_queue<Edge, std::vector<Edge>, std::greater<>> open;
  open.emplace(0, 0);
  while (!open.empty()) {
    const auto [distance, node] = open.top();
    open.pop();
    if (distance >= best[node]) continue;
    best[node] = distance;
    for (const auto& [length, next] : edges[node]) open.emplace(distance + length, next);
  }
  return best[3] * best[2];
}
