// The kernels that rules run on large matrices. All their work is done by one function of a library, its `Engine`:
//   static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c)     c += alpha a b
// It may also have a solve(). Each of the matrices has a stride of one, in the direction that its `row_major` says.
#pragma once

#include <ebb/derivatives/linear/column.h>
#include <ebb/derivatives/linear/loops.h>

#include <vector>

namespace ebb::linear {

/// Up to this size, a triangle is not cut again.
inline constexpr Index kSmallestBlock = 24;

/// A matrix that owns its elements.
template <class T>
class Dense {
 public:
  static Dense zeros(const Shape& like) { return Dense(like); }

  static Dense copy_of(Input<T> values) {
    Dense copy(values);
    assign(values, copy.view());
    return copy;
  }

  View<T> view() { return {elements_.data(), shape_}; }
  View<const T> view() const { return {elements_.data(), shape_}; }

 private:
  explicit Dense(const Shape& like) : shape_(like.packed()), elements_(static_cast<std::size_t>(shape_.span())) {}

  Shape shape_;
  std::vector<T> elements_;
};

/// For matrices that are known to be small.
struct Loops {
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    multiply_in_loops(alpha, a, b, c);
  }
};

template <class Engine, class T, class = void>
inline constexpr bool kSolves = false;
template <class Engine, class T>
inline constexpr bool kSolves<Engine, T, std::void_t<decltype(&Engine::template solve<T>)>> = true;

template <class Engine, class T>
struct Blocks {
  /// c += alpha a b
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    if (c.rows * c.cols * a.cols <= 64)
      multiply_in_loops(alpha, a, b, c);
    else
      Engine::multiply(alpha, a, b, c);
  }

  /// As multiply(), into a part of c.
  static void multiply(T alpha, Input<T> a, Input<T> b, Triangle part, View<T> c) {
    if (!part.lower) return multiply(alpha, b.transposed(), a.transposed(), part.transposed(), c.transposed());
    if (c.rows <= kSmallestBlock) {
      T elements[kSmallestBlock * kSmallestBlock];
      const View<T> whole(elements, c.packed());
      std::fill_n(elements, whole.span(), T(0));
      multiply(alpha, a, b, whole);
      return for_each_element(c, [&](Index i, Index j) { c(i, j) += part.holds(i, j) ? whole(i, j) : T(0); });
    }
    const Quarters<T> q(c);
    const Index half = q.a11.rows;
    const Input<T> a2 = a.block(half, 0, c.rows - half, a.cols);
    const Input<T> b1 = b.block(0, 0, b.rows, half);
    multiply(alpha, a.block(0, 0, half, a.cols), b1, part, q.a11);
    multiply(alpha, a2, b1, q.a21);
    multiply(alpha, a2, b.block(0, half, b.rows, c.rows - half), part, q.a22);
  }

  /// As multiply(), of a part of a. A unit diagonal is left out.
  static void multiply(T alpha, Triangle part, Input<T> a, Input<T> b, View<T> c) {
    if (a.rows <= kSmallestBlock) {
      T elements[kSmallestBlock * kSmallestBlock];
      const View<T> whole(elements, a.packed());
      for_each_element(a, [&](Index i, Index j) { whole(i, j) = part.holds(i, j) ? a(i, j) : T(0); });
      return multiply(alpha, whole, b, c);
    }
    const Quarters<const T> q(a);
    const auto [b1, b2] = halves(b, q.a11.rows);
    const auto [c1, c2] = halves(c, q.a11.rows);
    multiply(alpha, part, q.a11, b1, c1);
    multiply(alpha, part.lower ? q.a21 : q.a12, part.lower ? b1 : b2, part.lower ? c2 : c1);
    multiply(alpha, part, q.a22, b2, c2);
  }

  /// b = a^-1 b
  static void solve(Triangle part, Input<T> a, View<T> b) {
    if constexpr (kSolves<Engine, T>) return Engine::solve(part, a, b);
    if (a.rows <= kSmallestBlock) return substitute(part, a, b);
    const Quarters<const T> q(a);
    const auto [b1, b2] = halves(b, q.a11.rows);
    solve(part, part.lower ? q.a11 : q.a22, part.lower ? b1 : b2);
    multiply(-1, part.lower ? q.a21 : q.a12, part.lower ? b1 : b2, part.lower ? b2 : b1);
    solve(part, part.lower ? q.a22 : q.a11, part.lower ? b2 : b1);
  }

  // forward:  x = a^-1 b
  // tangent:  dx = a^-1 (db - da x)
  static void push_solve(Triangle part, Input<T> a, Input<T> x, Input<T> da, View<T> db) {
    multiply(-1, part, da, x, db);
    solve(part, a, db);
  }

  // reverse:  db = a^-T dx;  da -= db x^T
  static void pull_solve(Triangle part, Input<T> a, Input<T> x, View<T> da, View<T> dx) {
    solve(part.transposed(), a.transposed(), dx);
    multiply(-1, dx, x.transposed(), part, da);
  }

 private:
  // Several columns at a time, a row of them in registers.
  static void substitute(Triangle part, Input<T> a, View<T> b) {
    constexpr Index kWidth = 4 * kRegisterBytes / sizeof(T);
    const Index n = a.rows;
    Index first = 0;
    for (; first + 2 < b.cols; first += kWidth) {
      const Index width = std::min(kWidth, b.cols - first);
      T rows[kSmallestBlock][kWidth];
      for (Index k = 0; k < n; ++k)
        for (Index j = 0; j < kWidth; ++j) rows[k][j] = j < width ? b(k, first + j) : T(0);
      for (Index step = 0; step < n; ++step) {
        const Index k = part.lower ? step : n - 1 - step;
        Column<T, kWidth> sum;
        Column<T, kWidth> term;
        sum.load(rows[k]);
        for (Index i = part.lower ? 0 : k + 1; i < (part.lower ? k : n); ++i) {
          term.load(rows[i]);
          sum.add(term, -a(k, i));
        }
        if (!part.unit) sum.divide(a(k, k));
        sum.store(rows[k]);
      }
      for (Index k = 0; k < n; ++k)
        for (Index j = 0; j < width; ++j) b(k, first + j) = rows[k][j];
    }
    if (first < b.cols) solve_in_loops(part, a, b.block(0, first, n, b.cols - first));
  }

  template <class U>
  static std::pair<View<U>, View<U>> halves(const View<U>& whole, Index half) {
    return {whole.block(0, 0, half, whole.cols), whole.block(half, 0, whole.rows - half, whole.cols)};
  }
};

}  // namespace ebb::linear
