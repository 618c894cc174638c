// LAPACK's symmetric eigenproblem and its SVD. Their derivatives come from the vectors, which are therefore computed
// even where the program has not asked for them.
#pragma once

#include <ebb/derivatives/lapack/arguments.h>
#include <ebb/derivatives/linear/singular.h>
#include <ebb/derivatives/linear/spectrum.h>

namespace ebb::blas {

// ---- The symmetric eigenproblem ----

struct EigenRequest {
  Index size;
  char part;  ///< Which triangle the library is to reduce, as that decides the vectors' signs.
  bool divides;
  bool shows_vectors;
};

/// Of the lower triangle of `a`. All three arrays are column-major, and have no gaps.
template <class Library, class T>
Index decompose(EigenRequest request, const T* a, T* values, T* vectors) {
  const Shape shape = Shape::by_columns(request.size, request.size, request.size);
  const View<const T> lower(a, shape);
  copy_elements(is_letter(request.part, 'L') ? lower : lower.transposed(), View(vectors, shape));
  return Library::eigenvectors(request.divides, request.part, View(vectors, shape), values);
}

template <class Library, class T>
[[derivative_of(decompose)]] auto decompose_derivative(EigenRequest request, const T* a, T* values, T* vectors) {
  return linear::spectrum_rule<Library>(request.size, a, values, vectors, std::numeric_limits<T>::epsilon(),
                                        request.shows_vectors,
                                        [&] { return decompose<Library>(request, a, values, vectors); });
}

/// Without vectors LAPACK leaves rubbish in the triangle, and this leaves it alone.
template <class Library, class T>
Index syev(int order, char job, char part, Index n, T* a, Index a_stride, T* values, bool divides = false) {
  const bool shows_vectors = option(job, 0, 'N', 'V') == 1;
  const View given = as_lower(a, order, part, n, a_stride);
  if (n == 0) return 0;
  auto lower = zeros<T>(n, n);
  auto vectors = zeros<T>(n, n);
  copy_part({true}, given, lower.view());
  const Index info =
      decompose<Library, T>({n, part, divides, shows_vectors}, lower.view().data, values, vectors.view().data);
  if (shows_vectors) copy_elements(vectors.view(), matrix(a, order, n, n, a_stride));
  if (info != 0) spoil(column(values, n, 1), T(0));
  if (info != 0 && shows_vectors) spoil(matrix(a, order, n, n, a_stride), T(0));
  return info;
}

template <class Library, class T>
Index syevd(int order, char job, char part, Index n, T* a, Index a_stride, T* values) {
  return syev<Library>(order, job, part, n, a, a_stride, values, true);
}

// ---- Singular values ----

/// All four arrays are column-major, and have no gaps. After a failure the results are NaN.
template <class Library, class T>
Index singular_values(linear::SvdRequest request, bool divides, const T* a, T* values, T* u, T* v) {
  const Index m = request.rows;
  const Index n = request.cols;
  auto spoilt = Dense<T>::copy_of({a, Shape::by_columns(m, n, m)});
  auto vt = zeros<T>(request.v_cols, n);
  const char job = request.u_cols == request.v_cols ? 'S' : 'A';
  const Index info = Library::singular_vectors(divides, job, spoilt.view(), values, u, vt.view());
  copy_elements<T>(vt.view().transposed(), {v, Shape::by_columns(n, request.v_cols, n)});
  if (info == 0) return 0;
  std::fill_n(values, std::min(m, n), std::numeric_limits<T>::quiet_NaN());
  std::fill_n(u, m * request.u_cols, std::numeric_limits<T>::quiet_NaN());
  std::fill_n(v, n * request.v_cols, std::numeric_limits<T>::quiet_NaN());
  return info;
}

template <class Library, class T>
[[derivative_of(singular_values)]] auto singular_values_derivative(linear::SvdRequest request, bool divides, const T* a,
                                                                   T* values, T* u, T* v) {
  return linear::singular_rule<Library>(request, a, values, u, v,
                                        [&] { return singular_values<Library>(request, divides, a, values, u, v); });
}

/// Each job is 'A' for all the vectors, 'S' for the leading ones, 'O' for those in place of `a`, or 'N' for none. Where
/// LAPACK leaves rubbish in `a`, this leaves it alone.
template <class Library, class T>
Index svd(bool divides, int order, char left, char right, Index m, Index n, T* a, Index a_stride, T* values, T* u,
          Index u_stride, T* vt, Index vt_stride) {
  const auto is_shown = [](char job) { return !is_letter(job, 'N') && option(job, 1, 'A', 'S', 'O') > 0; };
  const View given = matrix(a, order, m, n, a_stride);
  require(!is_letter(left, 'O') || !is_letter(right, 'O'));
  if (m == 0 || n == 0) return 0;
  const linear::SvdRequest request{m, n, is_letter(left, 'A') ? m : std::min(m, n),
                                   is_letter(right, 'A') ? n : std::min(m, n), is_shown(left) || is_shown(right)};
  auto packed = zeros<T>(m, n);
  auto own_u = zeros<T>(m, request.u_cols);
  auto own_v = zeros<T>(n, request.v_cols);
  copy_elements(given, packed.view());
  const Index info =
      singular_values<Library, T>(request, divides, packed.view().data, values, own_u.view().data, own_v.view().data);
  const auto give = [&](char job, Input<T> vectors, T* to, Index stride) {
    const bool overwrites = is_letter(job, 'O');
    if (is_shown(job))
      copy_elements(vectors,
                    matrix(overwrites ? a : to, order, vectors.rows, vectors.cols, overwrites ? a_stride : stride));
  };
  give(left, own_u.view(), u, u_stride);
  give(right, own_v.view().transposed(), vt, vt_stride);
  return info;
}

template <class Library, class T>
Index gesvd(int order, char left, char right, Index m, Index n, T* a, Index a_stride, T* values, T* u, Index u_stride,
            T* vt, Index vt_stride, T* /*unconverged*/) {
  return svd<Library>(false, order, left, right, m, n, a, a_stride, values, u, u_stride, vt, vt_stride);
}

template <class Library, class T>
Index gesdd(int order, char job, Index m, Index n, T* a, Index a_stride, T* values, T* u, Index u_stride, T* vt,
            Index vt_stride) {
  const char shorter = is_letter(job, 'O') ? 'S' : job;
  return svd<Library>(true, order, m >= n ? job : shorter, m >= n ? shorter : job, m, n, a, a_stride, values, u,
                      u_stride, vt, vt_stride);
}

}  // namespace ebb::blas
