// The LU factors of a sparse matrix, by Gilbert and Peierls's method with pruning. Each step takes one equation,
// removes from it the unknowns that earlier steps have chosen, and chooses one of the rest.
#pragma once

#include <ebb/detail/roots/dissection.h>

namespace ebb::detail {

/// Compressed rows that are built one by one.
template <class T>
struct Rows {
  void add(int index, T value) {
    indices.push_back(index);
    values.push_back(value);
  }
  void end_row() { starts.push_back(as_index(indices.size())); }

  T dot(int row, const T* x) const {
    T sum = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry) sum += values[entry] * x[indices[entry]];
    return sum;
  }
  /// x -= factor * row
  void subtract(int row, T factor, T* x) const {
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry) x[indices[entry]] -= factor * values[entry];
  }

  std::vector<int> starts = {0};
  std::vector<int> indices;
  std::vector<T> values;
};

/// With the equations and the unknowns in the order of the steps, the matrix is (lower + pivots) (1 + upper).
template <class T>
struct SparseLu {
  /// In place.
  void solve(T* x) const {
    const auto size = static_cast<int>(pivots.size());
    std::vector<T> steps(pivots.size());
    for (int k = 0; k < size; ++k) steps[k] = (x[equations[k]] - lower.dot(k, steps.data())) / pivots[k];
    for (int k = size - 1; k >= 0; --k) x[unknowns[k]] = steps[k] - upper.dot(k, x);
  }

  void solve_transposed(T* x) const {
    const auto size = static_cast<int>(pivots.size());
    std::vector<T> steps(pivots.size());
    for (int k = 0; k < size; ++k) upper.subtract(k, steps[k] = x[unknowns[k]], x);
    for (int k = size - 1; k >= 0; --k) lower.subtract(k, x[equations[k]] = steps[k] / pivots[k], steps.data());
  }

  std::vector<int> equations;
  std::vector<int> unknowns;
  std::vector<T> pivots;
  Rows<T> lower;  ///< Its indices are steps.
  Rows<T> upper;  ///< Its indices are unknowns.
};

template <class T>
class Elimination {
 public:
  /// Throws if the matrix is singular or not finite.
  static SparseLu<T> factorise(const Pattern& pattern, const T* values) {
    Elimination state(pattern);
    for (const int equation : state.lu_.equations) {
      std::for_each(pattern.begin(equation), pattern.end(equation), [&](const int& unknown) {
        state.row_[unknown] = values[&unknown - pattern.indices.data()];
        state.reach(unknown);
      });
      state.step(equation);
    }
    return std::move(state.lu_);
  }

 private:
  /// The equation's own unknown keeps the factors sparse, so it is chosen unless it is this much smaller than the best.
  static constexpr T kLeastPivot = T(0.05);

  explicit Elimination(const Pattern& pattern)
      : row_(static_cast<std::size_t>(pattern.rows())), step_of_(row_.size(), -1), seen_in_(row_.size(), -1) {
    lu_.equations = Dissection::order_of(pattern);
  }

  int steps() const { return static_cast<int>(lu_.pivots.size()); }

  // Finds the unknowns that removing this one brings in. Each chosen one is listed after all those that it leads to.
  void reach(int first) {
    const auto visit = [&](int unknown) {
      if (std::exchange(seen_in_[unknown], steps()) == steps()) return;
      if (step_of_[unknown] < 0)
        free_.push_back(unknown);
      else
        path_.emplace_back(step_of_[unknown], lu_.upper.starts[step_of_[unknown]]);
    };
    for (visit(first); !path_.empty();) {
      auto& [earlier, entry] = path_.back();
      if (entry < search_ends_[earlier]) {
        visit(lu_.upper.indices[entry++]);
      } else {
        chosen_.push_back(earlier);
        path_.pop_back();
      }
    }
  }

  void step(int equation) {
    std::for_each(chosen_.rbegin(), chosen_.rend(), [&](int earlier) {
      const T factor = std::exchange(row_[lu_.unknowns[earlier]], 0);
      if (!std::isfinite(factor)) refuse();
      lu_.lower.add(earlier, factor);
      lu_.upper.subtract(earlier, factor, row_.data());
    });
    const int best = choose(equation);
    const T pivot = std::exchange(row_[best], 0);
    for (const int unknown : free_)
      if (unknown != best) lu_.upper.add(unknown, std::exchange(row_[unknown], 0) / pivot);
    step_of_[best] = steps();
    lu_.unknowns.push_back(best);
    lu_.pivots.push_back(pivot);
    lu_.lower.end_row();
    lu_.upper.end_row();
    search_ends_.push_back(lu_.upper.starts.back());
    for (const int earlier : chosen_) prune(earlier, best);
    chosen_.clear();
    free_.clear();
  }

  int choose(int own) const {
    int best = -1;
    T largest = 0;
    for (const int unknown : free_) {
      if (!std::isfinite(row_[unknown])) refuse();
      if (std::fabs(row_[unknown]) > largest) largest = std::fabs(row_[best = unknown]);
    }
    if (best < 0) refuse();
    return step_of_[own] < 0 && std::fabs(row_[own]) >= kLeastPivot * largest ? own : best;
  }

  // An earlier row that has the new unknown leads through it to all its free ones, so later searches can skip those.
  void prune(int earlier, int unknown) {
    Rows<T>& upper = lu_.upper;
    const int begin = upper.starts[earlier];
    int& end = search_ends_[earlier];
    const int* indices = upper.indices.data();
    if (end != upper.starts[earlier + 1] || std::find(indices + begin, indices + end, unknown) == indices + end) return;
    for (int entry = begin; entry < end; ++entry) {
      if (step_of_[upper.indices[entry]] >= 0) continue;
      std::swap(upper.indices[entry], upper.indices[--end]);
      std::swap(upper.values[entry--], upper.values[end]);
    }
  }

  [[noreturn]] static void refuse() {
    throw DomainError("ebb::implicit: the residual's Jacobian is singular or not finite at the root");
  }

  SparseLu<T> lu_;
  std::vector<T> row_;            ///< The equation of this step, by unknown.
  std::vector<int> step_of_;      ///< That has chosen each unknown, or -1.
  std::vector<int> seen_in_;      ///< The last step that has reached each unknown.
  std::vector<int> search_ends_;  ///< Of each row of `upper`.
  std::vector<int> chosen_;       ///< The earlier steps that this one has reached.
  std::vector<int> free_;         ///< And the unknowns that none has chosen.
  std::vector<std::pair<int, int>> path_;
};

}  // namespace ebb::detail
