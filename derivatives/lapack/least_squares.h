// LAPACK's QR factorisation and least squares, as loops.
#pragma once

#include <ebb/derivatives/lapack/arguments.h>
#include <ebb/derivatives/linear/reflections.h>

namespace ebb::blas {

/// The vector of reflection k, which is below the diagonal.
template <class T>
View<T> reflector(const View<T>& factors, Index k) {
  const Index size = factors.rows - k - 1;
  return factors.block(size > 0 ? k + 1 : k, k, size, 1);
}

template <class T>
void factorise_by_reflections(View<T> a, T* taus) {
  for (Index k = 0; k < std::min(a.rows, a.cols); ++k) {
    const View<T> v = reflector(a, k);
    T tau = 0;
    T beta = 0;
    linear::make_reflection(
        a.rows - k, [&](Index i) { return a(k + i, k); }, [&](Index i, T value) { v(i) = value; }, tau, beta);
    a(k, k) = beta;
    taus[k] = tau;
    if (k + 1 < a.cols) linear::reflect(v, tau, false, a.block(k, k + 1, a.rows - k, a.cols - k - 1));
  }
}

/// x = Q x, or x = Q^T x, where Q is the product of `count` reflections.
template <class T>
void apply_reflections(Input<T> factors, const T* taus, Index count, bool transposed, View<T> x) {
  for (Index step = 0; step < (x.cols > 0 ? count : 0); ++step) {
    const Index k = transposed ? step : count - 1 - step;
    linear::reflect(reflector(factors, k), taus[k], !transposed, x.block(k, 0, x.rows - k, x.cols));
  }
}

template <class Library, class T>
Index geqrf(int order, Index m, Index n, T* a, Index a_stride, T* taus) {
  factorise_by_reflections(matrix(a, order, m, n, a_stride), taus);
  return 0;
}

template <class Library, class T>
Index orgqr(int order, Index m, Index n, Index count, T* a, Index a_stride, const T* taus) {
  require(m >= n && n >= count && count >= 0);
  const View q = matrix(a, order, m, n, a_stride);
  auto factors = zeros<T>(m, count);
  copy_part({true, true}, q, factors.view());
  set_to_identity(q);
  apply_reflections(factors.view(), taus, count, false, q);
  return 0;
}

template <class Library, class T>
Index ormqr(int order, char side, char transposition, Index m, Index n, Index count, const T* a, Index a_stride,
            const T* taus, T* c, Index c_stride) {
  const bool on_left = side_option(side) == kLeft;
  const View x = on_left ? matrix(c, order, m, n, c_stride) : matrix(c, order, n, m, c_stride, kTransposed);
  require(count <= x.rows);
  apply_reflections(matrix(a, order, x.rows, count, a_stride), taus, count,
                    is_transposed(transposition_option(transposition)) == on_left, x);
  return 0;
}

/// The LQ factorisation of a wide matrix is the QR factorisation of its transpose.
template <class Library, class T>
Index gels(int order, char transposition, Index m, Index n, Index columns, T* a, Index a_stride, T* b, Index b_stride) {
  const View tall = matrix(a, order, std::max(m, n), std::min(m, n), a_stride, m >= n ? kPlain : kTransposed);
  const View x = matrix(b, order, tall.rows, columns, b_stride);
  const bool is_overdetermined = (m >= n) != is_transposed(transposition_option(transposition));
  const Index rank = tall.cols;
  if (columns == 0) return 0;
  bool is_all_zero = true;
  linear::for_each_element(tall, [&](Index i, Index j) { is_all_zero = is_all_zero && tall(i, j) == 0; });
  if (is_all_zero) {
    scale_result(T(0), x);
    spoil(x, undefined_along(tall));
    return 0;
  }

  auto storage = zeros<T>(rank, 1);
  T* const taus = storage.view().data;
  factorise_by_reflections(tall, taus);
  const View r = tall.block(0, 0, rank, rank);
  if (is_overdetermined) apply_reflections(tall, taus, rank, true, x);
  if (const Index info = first_zero_pivot(r); info != 0) return spoil(x, r(info - 1, info - 1)), info;
  linear::solve<Library>({!is_overdetermined}, is_overdetermined ? r : r.transposed(), x.block(0, 0, rank, columns));
  if (is_overdetermined) return 0;
  if (x.rows > rank) scale_result(T(0), x.block(rank, 0, x.rows - rank, columns));
  apply_reflections(tall, taus, rank, false, x);
  return 0;
}

}  // namespace ebb::blas
