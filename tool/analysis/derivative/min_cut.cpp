#include "analysis/derivative/min_cut.h"

#include <algorithm>
#include <climits>

namespace ebb::analysis {
namespace {

constexpr unsigned kUnreached = UINT_MAX;

}  // namespace

void MinCut::connect(unsigned from, unsigned to, std::int64_t cost) {
  leaving_.resize(std::max<std::size_t>(leaving_.size(), std::max(from, to) + 1));
  leaving_[from].push_back(edges_.size());
  edges_.push_back({to, cost});
  leaving_[to].push_back(edges_.size());
  edges_.push_back({from, 0});
}

std::vector<unsigned> MinCut::distances() const {
  std::vector<unsigned> distance(leaving_.size(), kUnreached);
  std::vector<unsigned> queue{kSink};
  distance[kSink] = 0;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const unsigned edge : leaving_[queue[i]]) {
      const unsigned from = edges_[edge].to;
      if (edges_[edge ^ 1U].room == 0 || distance[from] != kUnreached) continue;
      distance[from] = distance[queue[i]] + 1;
      queue.push_back(from);
    }
  }
  return distance;
}

// Pushes flow along shortest paths until none is left. Iterative, as a path may be as long as the function.
void MinCut::saturate(const std::vector<unsigned>& distance) {
  std::vector<std::size_t> tried(leaving_.size());
  std::vector<unsigned> path;
  while (true) {
    const unsigned node = path.empty() ? kSource : edges_[path.back()].to;
    if (node == kSink) {
      std::int64_t flow = kInfinite;
      for (const unsigned edge : path) flow = std::min(flow, edges_[edge].room);
      for (const unsigned edge : path) {
        edges_[edge].room -= flow;
        edges_[edge ^ 1U].room += flow;
      }
      path.clear();
    } else if (tried[node] < leaving_[node].size()) {
      const Edge& edge = edges_[leaving_[node][tried[node]]];
      if (edge.room > 0 && distance[edge.to] + 1 == distance[node] && distance[edge.to] != kUnreached)
        path.push_back(leaving_[node][tried[node]]);
      else
        ++tried[node];
    } else if (path.empty()) {
      return;
    } else {
      ++tried[edges_[path.back() ^ 1U].to];
      path.pop_back();
    }
  }
}

std::vector<bool> MinCut::solve() {
  std::vector<unsigned> distance = distances();
  for (; distance[kSource] != kUnreached; distance = distances()) saturate(distance);
  std::vector<bool> with_sink;
  for (std::size_t node = kFirst; node < distance.size(); ++node) with_sink.push_back(distance[node] != kUnreached);
  return with_sink;
}

}  // namespace ebb::analysis
