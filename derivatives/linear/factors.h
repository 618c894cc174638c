// The derivatives of triangular factorisations, in place and from the factors alone. Each cuts its matrix into four,
// so that it costs twice what the factorisation does, nearly all of it in large products.
#pragma once

#include <ebb/derivatives/linear/blocks.h>

namespace ebb::linear {

// l11 = chol(a11);  l21^T = l11^-1 a21^T;  l22 = chol(a22 - l21 l21^T), all in the lower triangle
template <class Engine, class T>
struct Cholesky : Blocks<Engine, T> {
  static constexpr Triangle kLower{true};

  static void push(Input<T> factor, View<T> tangent) {
    if (factor.rows == 1) return void(tangent(0) /= 2 * factor(0));
    const Quarters<const T> l(factor);
    const Quarters<T> d(tangent);
    push(l.a11, d.a11);
    Cholesky::push_solve(kLower, l.a11, l.a21.transposed(), d.a11, d.a21.transposed());
    Cholesky::multiply(-1, d.a21, l.a21.transposed(), kLower, d.a22);
    Cholesky::multiply(-1, l.a21, d.a21.transposed(), kLower, d.a22);
    push(l.a22, d.a22);
  }

  static void pull(Input<T> factor, View<T> adjoint) {
    if (factor.rows <= kSmallestBlock) return pull_by_columns(factor, adjoint);
    const Quarters<const T> l(factor);
    const Quarters<T> d(adjoint);
    pull(l.a22, d.a22);
    auto both = Dense<T>::zeros(d.a22);
    const View<T> sum = both.view();
    for (Index j = 0; j < sum.cols; ++j) {
      sum(j, j) = 2 * d.a22(j, j);
      for (Index i = j + 1; i < sum.rows; ++i) sum(i, j) = sum(j, i) = d.a22(i, j);
    }
    Cholesky::multiply(-1, sum, l.a21, d.a21);
    Cholesky::pull_solve(kLower, l.a11, l.a21.transposed(), d.a11, d.a21.transposed());
    pull(l.a11, d.a11);
  }

 private:
  // The same, with one column for the first block.
  static void pull_by_columns(Input<T> l, View<T> d) {
    for (Index k = l.rows; k-- > 0;) {
      for (Index j = k + 1; j < l.rows; ++j) {
        T sum = 2 * d(j, j) * l(j, k);
        for (Index i = j + 1; i < l.rows; ++i) {
          sum += d(i, j) * l(i, k);
          d(i, k) -= d(i, j) * l(j, k);
        }
        d(j, k) = (d(j, k) - sum) / l(k, k);
        d(k, k) -= d(j, k) * l(j, k);
      }
      d(k, k) /= 2 * l(k, k);
    }
  }
};

// l11 u11 = a11;  u12 = l11^-1 a12;  l21^T = u11^-T a21^T;  l22 u22 = a22 - l21 u12, of rows that are already in order
template <class Engine, class T>
struct Lu : Blocks<Engine, T> {
  static constexpr Triangle kOfL{true, true};
  static constexpr Triangle kOfTransposedU{true};

  static void push(Input<T> factors, View<T> tangent) {
    if (factors.rows == 1) return;
    const Quarters<const T> f(factors);
    const Quarters<T> d(tangent);
    push(f.a11, d.a11);
    Lu::push_solve(kOfL, f.a11, f.a12, d.a11, d.a12);
    Lu::push_solve(kOfTransposedU, f.a11.transposed(), f.a21.transposed(), d.a11.transposed(), d.a21.transposed());
    Lu::multiply(-1, d.a21, f.a12, d.a22);
    Lu::multiply(-1, f.a21, d.a12, d.a22);
    push(f.a22, d.a22);
  }

  static void pull(Input<T> factors, View<T> adjoint) {
    if (factors.rows <= kSmallestBlock) return pull_by_columns(factors, adjoint);
    const Quarters<const T> f(factors);
    const Quarters<T> d(adjoint);
    pull(f.a22, d.a22);
    Lu::multiply(-1, d.a22, f.a12.transposed(), d.a21);
    Lu::multiply(-1, f.a21.transposed(), d.a22, d.a12);
    Lu::pull_solve(kOfTransposedU, f.a11.transposed(), f.a21.transposed(), d.a11.transposed(), d.a21.transposed());
    Lu::pull_solve(kOfL, f.a11, f.a12, d.a11, d.a12);
    pull(f.a11, d.a11);
  }

 private:
  // The same, with one column for the first block.
  static void pull_by_columns(Input<T> f, View<T> d) {
    for (Index k = f.rows - 1; k-- > 0;) {
      for (Index j = k + 1; j < f.cols; ++j) {
        const T u = f(k, j);
        T sum = 0;
        for (Index i = k + 1; i < f.rows; ++i) {
          sum += f(i, k) * d(i, j);
          d(i, k) -= d(i, j) * u;
        }
        d(k, j) -= sum;
      }
      for (Index i = k + 1; i < f.rows; ++i) {
        d(i, k) /= f(k, k);
        d(k, k) -= d(i, k) * f(i, k);
      }
    }
  }
};

// l d l^T is the LU factorisation of a symmetric matrix, with u = d l^T. Only the lower triangle is read and written.
template <class Engine, class T>
struct Ldl {
  static void push(Input<T> factors, View<T> tangent) {
    auto whole = Dense<T>::zeros(tangent);
    const View<T> d = whole.view();
    for_each_element(d, [&](Index i, Index j) { d(i, j) = tangent(std::max(i, j), std::min(i, j)); });
    Lu<Engine, T>::push(with_upper(factors).view(), d);
    for_each_element(d, [&](Index i, Index j) { tangent(i, j) = i >= j ? d(i, j) : tangent(i, j); });
  }

  static void pull(Input<T> factors, View<T> adjoint) {
    auto whole = Dense<T>::zeros(adjoint);
    const View<T> d = whole.view();
    for_each_element(d, [&](Index i, Index j) { d(i, j) = i >= j ? adjoint(i, j) : T(0); });
    Lu<Engine, T>::pull(with_upper(factors).view(), d);
    for_each_element(d, [&](Index i, Index j) {
      if (i >= j) adjoint(i, j) = i == j ? d(i, j) : d(i, j) + d(j, i);
    });
  }

 private:
  static Dense<T> with_upper(Input<T> factors) {
    auto both = Dense<T>::copy_of(factors);
    const View<T> f = both.view();
    for_each_element(f, [&](Index i, Index j) { f(i, j) = i < j ? factors(i, i) * factors(j, i) : factors(i, j); });
    return both;
  }
};

}  // namespace ebb::linear
