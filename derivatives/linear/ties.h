// The derivatives of a = v diag(w) v^T in the basis v, where some of the sorted values w may be tied. With e = v^T da
// v,
//   dw(i) = e(i, i);  dv = v f,  where f(i, j) = e(i, j) / (w(j) - w(i)) off the diagonal.
//
// Tied values and their vectors have no derivative, yet a function such as v g(w) v^T has. It does not depend on which
// basis of the tied vectors it is given, and each mode makes use of that.
// - Forward mode knows the direction, and takes the basis in which e is diagonal. That is exact.
// - Reverse mode needs g'(w) times a whole matrix, which the adjoints of equal values cannot hold. So it moves the
//   values apart by half their digits, and takes the derivative there.
#pragma once

#include <ebb/derivatives/linear/blocks.h>

#include <initializer_list>
#include <numeric>

namespace ebb::linear {

/// NaN if any element is.
template <class T>
T largest_of(const T* values, Index count) {
  T largest = 0;
  for (Index i = 0; i < count && !std::isnan(largest); ++i) largest = std::max(std::abs(values[i]), largest);
  return largest;
}

template <class T>
void rotate_columns(const View<T>& x, Index p, Index q, T angle) {
  const T cosine = std::cos(angle);
  const T sine = std::sin(angle);
  for (Index i = 0; i < x.rows; ++i) {
    const T first = x(i, p);
    x(i, p) = cosine * first + sine * x(i, q);
    x(i, q) = cosine * x(i, q) - sine * first;
  }
}

enum class Values : bool {
  Eigenvalues,  ///< They ascend.
  Singular,     ///< They descend, and cannot pass zero.
};

template <class T>
class Ties {
 public:
  /// The matrices whose columns belong to the values.
  using Bases = std::initializer_list<View<T>>;

  static constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  static constexpr T kUndefined = std::numeric_limits<T>::quiet_NaN();
  /// How far apart tied values are put, relative to their size. It balances the bias against the cancellation.
  static constexpr T kGap = T(1) / static_cast<T>(1ULL << (std::numeric_limits<T>::digits + 1) / 2);
  /// Between that and a difference that matters.
  static constexpr T kSlight = T(1) / static_cast<T>(1ULL << std::numeric_limits<T>::digits * 3 / 8);

  /// Makes tied values exactly equal. `accuracy` is their error, relative to the largest.
  Ties(Values kind, Index size, T* values, T accuracy)
      : order_(kind == Values::Eigenvalues ? 1 : -1),
        largest_(largest_of(values, size)),
        rounding_(8 * (std::sqrt(static_cast<T>(size)) + 1) * accuracy) {
    for (Index first = 0, end = 1; first < size && std::isfinite(largest_); first = end++) {
      while (end < size && is_negligible(values[end] - values[end - 1])) ++end;
      if (end - first == 1) continue;
      const T spread = values[end - 1] - values[first];
      // Values that are all small beside the largest may still be far from each other.
      const bool is_equal = std::abs(spread) <= std::max(kSlight, rounding_) * std::abs(values[first]) &&
                            (kind == Values::Eigenvalues || !is_negligible(values[first]));
      if (is_equal) std::fill(values + first, values + end, values[first] + spread / 2);
      runs_.push_back({first, end, is_equal ? State::Equal : State::Close});
    }
    values_.assign(values, values + size);
  }

  T value(Index i) const { return values_[static_cast<std::size_t>(i)]; }
  bool is_negligible(T x) const { return std::abs(x) <= rounding_ * largest_; }
  /// x / gap. Across a smaller gap, rounding would leave few digits of a vector's derivative.
  T over_gap(T x, T gap) const {
    return std::abs(gap) > std::max(rounding_, 1000 * kEpsilon) * largest_ ? x / gap : kUndefined;
  }

  // ---- Forward mode ----

  /// Turns tied vectors into those that the symmetric `e` leads to. Says whether there are any; `e` is then spoilt.
  bool align(View<T> e, Bases bases) const {
    bool any = false;
    for (const Run& run : runs_) {
      if (run.state != State::Equal) continue;
      any = true;
      diagonalise(run, e, bases);
    }
    return any;
  }

  /// A rate at which to turn vectors whose basis is arbitrary. It cancels in a function that does not depend on the
  /// basis, and gives any other a tangent too large to pass for a right one.
  T spin(T change) const { return change / (kSlight * std::max(largest_, T(1))); }

  /// Replaces e by f. `change` is the size of da.
  void push(View<T> e, T change, T* dvalues) const {
    for (Index i = 0; i < e.rows; ++i) dvalues[i] = e(i, i);
    for (const Run& run : runs_) {
      if (run.state == State::Equal) continue;
      run.for_each_pair([&](Index i, Index j) {
        if (std::abs(e(i, j)) + std::abs(e(i, i) - e(j, j)) > kGap * change) dvalues[i] = dvalues[j] = kUndefined;
      });
    }
    for_each_element(
        e, [&](Index i, Index j) { e(i, j) = i == j || change == 0 ? 0 : over_gap(e(i, j), value(j) - value(i)); });
    for (const Run& run : runs_) {
      if (run.state != State::Equal) continue;
      run.for_each_pair([&](Index i, Index j) {
        e(i, j) = j == i + 1 ? spin(change) : 0;
        e(j, i) = -e(i, j);
      });
    }
  }

  // ---- Reverse mode ----

  /// Moves equal values apart, about their mean. It also turns their vectors slightly, so that every element of the
  /// function's derivative shows in the adjoints of the values, by which pull() knows a smooth function.
  void split(T* values, Bases bases) {
    const auto size = static_cast<Index>(values_.size());
    for (Run& run : runs_) {
      if (run.state != State::Equal) continue;
      run.for_each_pair([&](Index i, Index j) {
        const T angle = kSlight * (1 + std::sin(static_cast<T>(i + j * j)) / 2);
        for (const View<T>& basis : bases) rotate_columns(basis, i, j, angle);
      });
      const T mean = values[run.first];
      const T gap = kGap * (largest_ > 0 ? std::abs(mean) : 1);
      const T width = gap * static_cast<T>(run.size() - 1);
      const auto is_clear = [&](Index i) { return i < 0 || i == size || std::abs(values[i] - mean) > 2 * width; };
      // The zeros of a singular matrix stay, as programs test them to find its rank.
      if (gap == 0 || !is_clear(run.first - 1) || !is_clear(run.end)) continue;
      for (Index i = run.first; i < run.end; ++i)
        values[i] = mean + order_ * (gap * static_cast<T>(i - run.first) - width / 2);
      run.state = State::Split;
    }
    std::copy_n(values, size, values_.begin());
  }

  /// Gives values that split() has moved their mean again.
  static void rejoin(Index size, T* values) {
    const auto were_equal = [](T a, T b) {
      return a != b && std::abs(std::abs(b - a) - kGap * std::abs(a)) <= 8 * kEpsilon * std::abs(a);
    };
    for (Index first = 0, end = 1; first < size; first = end++) {
      while (end < size && were_equal(values[end - 1], values[end])) ++end;
      if (end - first > 1) std::fill(values + first, values + end, (values[first] + values[end - 1]) / 2);
    }
  }

  /// Replaces the adjoint of f by that of e, which is symmetric. `weights` has the size of each vector's adjoint.
  void pull(const T* dvalues, const T* weights, View<T> e) const {
    for (Index i = 0; i < e.rows; ++i) e(i, i) = dvalues[i];
    auto run = runs_.begin();
    for (Index j = 0; j < e.rows; ++j) {
      if (run != runs_.end() && run->end == j) ++run;
      const Index untied = run != runs_.end() ? std::min(j, run->first) : j;
      for (Index i = 0; i < untied; ++i) {
        const T turn = e(i, j) - e(j, i);
        const T weight = weights[i] + weights[j];
        const bool is_zero = weight == 0 || (dvalues[i] == 0 && is_only_rounding(turn, weight, 0, dvalues[j]));
        e(i, j) = e(j, i) = is_zero ? 0 : over_gap(turn, value(j) - value(i)) / 2;
      }
    }
    for (const Run& tied : runs_) {
      if (tied.state != State::Split)
        pull_unsplit(tied, dvalues, weights, e);
      else if (largest_of(weights + tied.first, tied.size()) == 0)
        pull_split_values(tied, dvalues, e);
      else
        pull_split_vectors(tied, dvalues, weights, e);
    }
  }

  /// Whether a function does not mind which of two vectors is which, given the adjoint of turning them and the size of
  /// their own adjoints.
  static bool ignores_basis(T turn, T weight) { return std::abs(turn) <= kGap * weight; }

 private:
  enum class State : unsigned char { Close, Equal, Split };

  struct Run {
    Index size() const { return end - first; }
    template <class Visit>
    void for_each_pair(Visit visit) const {
      for (Index j = first + 1; j < end; ++j)
        for (Index i = first; i < j; ++i) visit(i, j);
    }

    Index first;
    Index end;
    State state;
  };

  /// Whether the adjoint of a turn is only rounding, which a small gap would magnify, and the values' own adjoints
  /// confirm that there is nothing to find. So it is for a projection, and for a polar factor.
  bool is_only_rounding(T turn, T weight, T first, T second) const {
    return std::abs(turn) <= 8 * rounding_ * weight && std::abs(first - second) <= rounding_ * std::abs(first);
  }

  // Jacobi's method. Its last sweeps put the diagonal in the order that the values are about to take.
  void diagonalise(const Run& run, View<T> e, Bases bases) const {
    const View<T> block = e.block(run.first, run.first, run.size(), run.size());
    T noise = 0;
    for_each_element(block, [&](Index i, Index j) { noise = std::max(noise, 8 * kEpsilon * std::abs(block(i, j))); });
    bool has_turned = true;
    for (int sweep = 0; sweep < 100 && has_turned; ++sweep) {
      has_turned = false;
      for (Index p = 0; p < block.rows; ++p) {
        for (Index q = p + 1; q < block.rows; ++q) {
          const T rise = order_ * (block(q, q) - block(p, p));
          if (std::abs(block(p, q)) <= noise && rise >= -noise) continue;
          has_turned = true;
          const T angle = std::atan2(-2 * order_ * block(p, q), rise) / 2;
          rotate_columns(block, p, q, angle);
          rotate_columns(block.transposed(), p, q, angle);
          for (const View<T>& basis : bases) rotate_columns(basis, run.first + p, run.first + q, angle);
        }
      }
    }
  }

  // With no gap, only a function that treats the values alike, and the vectors as a space, has a known derivative.
  void pull_unsplit(const Run& run, const T* dvalues, const T* weights, View<T> e) const {
    const T noise = std::max(kGap, rounding_) * largest_of(dvalues, e.rows);
    run.for_each_pair([&](Index i, Index j) {
      const bool is_smooth =
          std::abs(dvalues[i] - dvalues[j]) <= noise && ignores_basis(e(i, j) - e(j, i), weights[i] + weights[j]);
      e(i, j) = e(j, i) = is_smooth ? 0 : kUndefined;
    });
  }

  // A smooth function of the values alone has one slope for them all, which is the mean of the slopes at the split.
  // Those differ by its curvature times the gap. That is little beside the slope, unless the function is at rest.
  void pull_split_values(const Run& run, const T* dvalues, View<T> e) const {
    const T mean = std::accumulate(dvalues + run.first, dvalues + run.end, T(0)) / static_cast<T>(run.size());
    const auto [least, most] = std::minmax_element(dvalues + run.first, dvalues + run.end);
    const T spread = *most - *least;
    const T little = std::sqrt(kSlight);
    const bool is_at_rest = std::abs(mean) <= little * spread || spread <= little;
    for (Index i = run.first; i < run.end; ++i)
      e(i, i) = spread <= little * std::abs(mean) || is_at_rest ? mean : kUndefined;
    run.for_each_pair([&](Index i, Index j) { e(i, j) = e(j, i) = 0; });
  }

  void pull_split_vectors(const Run& run, const T* dvalues, const T* weights, View<T> e) const {
    const T slope = largest_of(dvalues + run.first, run.size());
    const T* const least = std::min_element(dvalues + run.first, dvalues + run.end);
    const T* const most = std::max_element(dvalues + run.first, dvalues + run.end);
    run.for_each_pair([&](Index i, Index j) {
      const T gap = std::abs(value(j) - value(i));
      const T weight = weights[i] + weights[j];
      const T turn = e(i, j) - e(j, i);
      const bool is_smooth = std::abs(turn) <= 8 * rounding_ * weight + 16 * gap * slope / kSlight;
      // At values too small to move the function, as exp does not move at 1e-12, the gap leaves no digits.
      const T expected = std::max({std::abs(turn), gap * slope, gap * weight / std::max(std::abs(value(i)), T(1))});
      const bool has_digits = kEpsilon * weight <= 4 * kSlight * expected;
      const T quotient = is_smooth && has_digits ? turn / (2 * (value(j) - value(i))) : kUndefined;
      e(i, j) = e(j, i) = is_only_rounding(turn, weight, *least, *most) ? 0 : quotient;
    });
  }

  T order_;
  T largest_;
  T rounding_;  ///< Relative to the largest value.
  std::vector<T> values_;
  std::vector<Run> runs_;
};

}  // namespace ebb::linear
