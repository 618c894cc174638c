#pragma once

#include <cstdint>
#include <vector>

namespace ebb::analysis {

/// The cheapest set of edges that separates the sources of a graph from its sinks, by Dinic's algorithm.
class MinCut {
 public:
  static constexpr std::int64_t kInfinite = INT64_MAX / 4;

  void add_edge(unsigned from, unsigned to, std::int64_t cost) { connect(from + kFirst, to + kFirst, cost); }
  void add_source(unsigned node) { connect(kSource, node + kFirst, kInfinite); }
  void add_sink(unsigned node) { connect(node + kFirst, kSink, kInfinite); }

  /// For each node, whether it is on the sinks' side. Of equally cheap cuts, this is the nearest to the sinks.
  std::vector<bool> solve();

 private:
  static constexpr unsigned kSource = 0;
  static constexpr unsigned kSink = 1;
  static constexpr unsigned kFirst = 2;

  /// Edge i ^ 1 runs the other way.
  struct Edge {
    unsigned to;
    std::int64_t room;
  };

  void connect(unsigned from, unsigned to, std::int64_t cost);
  /// The steps from each node to the sink along edges that have room.
  std::vector<unsigned> distances() const;
  void saturate(const std::vector<unsigned>& distance);

  std::vector<Edge> edges_;
  std::vector<std::vector<unsigned>> leaving_{kFirst};
};

}  // namespace ebb::analysis
