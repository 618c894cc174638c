// An order of the unknowns in which a sparse matrix's factors stay sparse: nested dissection by level sets. Each
// connected part is cut at the middle of a breadth-first search from one of its ends, and the cut comes after both
// halves.
#pragma once

#include <ebb/detail/jacobians/sparsity.h>

#include <cmath>

namespace ebb::detail {

class Dissection {
 public:
  /// The unknown that each step eliminates.
  static std::vector<int> order_of(const Pattern& square) { return Dissection(square).run(); }

 private:
  static constexpr int kUnseen = -1, kPlaced = -2;

  explicit Dissection(const Pattern& square)
      : graph_(square.merged(square.transposed())), levels_(static_cast<std::size_t>(square.rows()), kUnseen) {}

  std::vector<int> run() {
    // An unknown that meets most others would make every search shallow.
    const double most_neighbours = 10 * std::sqrt(graph_.rows());
    for (int vertex = 0; vertex < graph_.rows(); ++vertex)
      if (graph_.length(vertex) > most_neighbours) place(vertex);
    for (int vertex = 0; vertex < graph_.rows(); ++vertex)
      while (levels_[vertex] != kPlaced) cut(vertex);
    std::reverse(placed_.begin(), placed_.end());
    return std::move(placed_);
  }

  void cut(int vertex) {
    search(vertex);
    const int far = found_.back();
    forget();
    search(far);
    const int depth = levels_[found_.back()];
    const int middle = std::min(std::max(levels_[found_[found_.size() / 2]], 1), depth - 1);
    for (const int each : found_) {
      const auto is_beyond = [&](int other) { return levels_[other] > middle; };
      if (depth < 2 || (levels_[each] == middle && std::any_of(graph_.begin(each), graph_.end(each), is_beyond)))
        place(each);
    }
    forget();
  }

  void search(int start) {
    found_.assign(1, start);
    levels_[start] = 0;
    for (std::size_t next = 0; next < found_.size(); ++next) {
      const int vertex = found_[next];
      std::for_each(graph_.begin(vertex), graph_.end(vertex), [&](int other) {
        if (levels_[other] != kUnseen) return;
        levels_[other] = levels_[vertex] + 1;
        found_.push_back(other);
      });
    }
  }

  void forget() {
    for (const int vertex : found_) levels_[vertex] = levels_[vertex] == kPlaced ? kPlaced : kUnseen;
  }

  void place(int vertex) {
    levels_[vertex] = kPlaced;
    placed_.push_back(vertex);
  }

  Pattern graph_;
  std::vector<int> levels_;
  std::vector<int> found_;   ///< By the last search, in order.
  std::vector<int> placed_;  ///< The last to be eliminated comes first.
};

}  // namespace ebb::detail
