// Linear algebra as plain loops, which Ebb differentiates like any code, in every mode and to any order. They serve
// small matrices and all vectors. None skips work on a zero, whose derivative need not be zero.
#pragma once

#include <ebb/derivatives/linear/view.h>
#include <ebb/ebb.h>

#include <cmath>
#include <limits>

namespace ebb::linear {

/// Zero. Adding it to a value says that the value has no derivative with respect to `x`, and makes that one NaN.
template <class T>
[[gnu::const]] T undefined_along(T /*x*/) {
  return 0;
}

template <class T>
[[derivative_of(undefined_along)]] auto undefined_along_derivative(T /*x*/) {
  return with_pullback(T(0), [](T v) { return v * std::numeric_limits<T>::quiet_NaN(); });
}

/// Zero; but a rule runs only where its call is active, and this one's gives one.
template <class T>
[[gnu::const]] T one_if_active(T /*x*/) {
  return 0;
}

template <class T>
[[derivative_of(one_if_active)]] auto one_if_active_derivative(T /*x*/) {
  return with_pullback(T(1), [](T v) { return v * T(0); });
}

/// c += alpha a b, where c is not row-major.
template <class A, class B, class C>
void multiply_into_columns(C alpha, const View<A>& a, const View<B>& b, const View<C>& c) {
  for (Index j = 0; j < c.cols; ++j) {
    if (a.row_major) {
      for (Index i = 0; i < c.rows; ++i) {
        C sum(0);
        for (Index k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
        c(i, j) += alpha * sum;
      }
    } else {
      for (Index k = 0; k < a.cols; ++k) {
        const C factor = alpha * b(k, j);
        for (Index i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * factor;
      }
    }
  }
}

/// c += alpha a b
template <class A, class B, class C>
void multiply_in_loops(C alpha, const View<A>& a, const View<B>& b, const View<C>& c) {
  if (c.row_major)
    multiply_into_columns(alpha, b.transposed(), a.transposed(), c.transposed());
  else
    multiply_into_columns(alpha, a, b, c);
}

/// b = a^-1 b
template <class A, class B>
void solve_in_loops(const Triangle& part, const View<A>& a, const View<B>& b) {
  const Index n = a.rows;
  for (Index j = 0; j < b.cols; ++j) {
    for (Index step = 0; step < n; ++step) {
      const Index k = part.lower ? step : n - 1 - step;
      B x = b(k, j);
      if (a.row_major)
        for (Index i = part.lower ? 0 : k + 1; i < (part.lower ? k : n); ++i) x -= a(k, i) * b(i, j);
      if (!part.unit) x /= a(k, k);
      b(k, j) = x;
      if (!a.row_major)
        for (Index i = part.lower ? k + 1 : 0; i < (part.lower ? n : k); ++i) b(i, j) -= a(i, k) * x;
    }
  }
}

/// The Euclidean norm, without overflow. As with abs, its derivative at zero is zero.
template <class T>
T scaled_norm(const View<const T>& x) {
  T largest = 0;
  for_each_element(x, [&](Index i, Index j) { largest = std::max(largest, std::abs(without_derivative(x(i, j)))); });
  const T scale = largest > 0 && largest <= std::numeric_limits<T>::max() ? largest : 1;
  T sum = 0;
  for_each_element(x, [&](Index i, Index j) {
    const T scaled = x(i, j) / scale;
    sum += scaled * scaled;
  });
  return sum == 0 ? T(0) : scale * std::sqrt(sum);
}

}  // namespace ebb::linear
