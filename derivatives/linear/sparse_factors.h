// The derivatives of a sparse Cholesky factorisation, from the factors alone and within their pattern. A solve does
// not need them; a determinant does. Each column j takes these steps, where w is 1 for l l^T and the pivot for l d l^T:
//   pivot = sqrt(a(j, j)), or a(j, j) itself;  l(i, j) = a(i, j) / pivot;  a(i, k) -= l(i, j) w l(k, j)
#pragma once

#include <ebb/derivatives/linear/view.h>

namespace ebb::linear {

/// The pattern of l, by columns whose rows ascend.
template <class T, class Position>
class SparseCholesky {
 public:
  /// The values of the factors, or their derivatives. With no `d`, each column of `l` starts with its pivot.
  template <class U>
  struct Numbers {
    U* l;
    U* d;
  };

  SparseCholesky(Index size, const Position* starts, const Position* rows, Numbers<const T> values)
      : size_(size), starts_(starts), rows_(rows), values_(values) {}

  /// An element of the lower triangle, which must be in the pattern.
  T& at(Numbers<T> x, Index row, Index col) const {
    return row == col ? pivot(x, col)
                      : x.l[std::lower_bound(rows_ + first(col), rows_ + starts_[col + 1], row) - rows_];
  }

  /// Replaces the tangent of the matrix by that of its factors.
  void push(Numbers<T> t) const {
    const T* const l = values_.l;
    for (Index j = 0; j < size_; ++j) {
      const T p = pivot(values_, j);
      const T dp = pivot(t, j) /= has_d() ? 1 : 2 * p;
      const T w = has_d() ? p : 1;
      const T dw = has_d() ? dp : 0;
      for (Index i = first(j); i < starts_[j + 1]; ++i) t.l[i] = (t.l[i] - l[i] * dp) / p;
      for_each_update(t, j, [&](T& element, Index i, Index k) {
        element -= (t.l[i] * l[k] + l[i] * t.l[k]) * w + l[i] * l[k] * dw;
      });
    }
  }

  /// Replaces the adjoint of the factors by that of the matrix.
  void pull(Numbers<T> t) const {
    const T* const l = values_.l;
    for (Index j = size_; j-- > 0;) {
      const T p = pivot(values_, j);
      const T w = has_d() ? p : 1;
      T dw = 0;
      for_each_update(t, j, [&](T element, Index i, Index k) {
        t.l[i] -= element * w * l[k];
        t.l[k] -= element * w * l[i];
        dw -= element * l[i] * l[k];
      });
      T dp = pivot(t, j) + (has_d() ? dw : 0);
      for (Index i = first(j); i < starts_[j + 1]; ++i) dp -= l[i] * (t.l[i] /= p);
      pivot(t, j) = has_d() ? dp : dp / (2 * p);
    }
  }

 private:
  bool has_d() const { return values_.d != nullptr; }
  /// The position of a column's first element below the diagonal.
  Index first(Index col) const { return starts_[col] + (has_d() ? 0 : 1); }

  template <class U>
  U& pivot(Numbers<U> x, Index col) const {
    return has_d() ? x.d[col] : x.l[starts_[col]];
  }

  /// Visits each element that column j updates, with the positions of its two factors. The rows of that column are
  /// among those of each column that it updates.
  template <class Visit>
  void for_each_update(Numbers<T> x, Index j, Visit visit) const {
    const Index end = starts_[j + 1];
    for (Index k = first(j); k < end; ++k) {
      visit(pivot(x, rows_[k]), k, k);
      Index target = first(rows_[k]);
      for (Index i = k + 1; i < end; ++i) {
        while (rows_[target] != rows_[i]) ++target;
        visit(x.l[target], i, k);
      }
    }
  }

  Index size_;
  const Position* starts_;
  const Position* rows_;
  Numbers<const T> values_;
};

}  // namespace ebb::linear
