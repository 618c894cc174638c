#include "analysis/derivative/min_cut.h"

#include <gtest/gtest.h>

#include <random>

namespace ebb::analysis {
namespace {

TEST(MinCut, OfEqualCutsIsTheNearestToTheSinks) {
  MinCut cut;
  cut.add_source(0);
  cut.add_edge(0, 1, 1);
  cut.add_edge(1, 2, 1);
  cut.add_edge(2, 3, 5);
  cut.add_sink(3);
  EXPECT_EQ(cut.solve(), (std::vector{false, false, true, true}));
}

TEST(MinCut, IsAsCheapAsAnyPartitionOfARandomGraph) {
  constexpr unsigned nodes = 8;
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same graphs every time
  for (int graph = 0; graph < 200; ++graph) {
    MinCut cut;
    cut.add_source(0);
    cut.add_sink(nodes - 1);
    std::vector<std::tuple<unsigned, unsigned, int>> edges(20);
    for (auto& edge : edges) {
      edge = {random() % nodes, random() % nodes, 1 + random() % 9};
      std::apply([&](auto... parts) { cut.add_edge(parts...); }, edge);
    }
    const auto cost_of = [&](auto is_with_sink) {
      int total = 0;
      for (const auto& [from, to, cost] : edges) total += !is_with_sink(from) && is_with_sink(to) ? cost : 0;
      return total;
    };
    int least = INT32_MAX;
    for (unsigned set = 1U << (nodes - 1); set < 1U << nodes; set += 2)
      least = std::min(least, cost_of([&](unsigned node) { return (set >> node & 1U) != 0; }));

    const std::vector<bool> sides = cut.solve();
    ASSERT_TRUE(!sides[0] && sides[nodes - 1]);
    EXPECT_EQ(cost_of([&](unsigned node) { return sides[node]; }), least);
  }
}

}  // namespace
}  // namespace ebb::analysis
