// What Ebb knows of Armadillo. Its expressions are lowered like any other code, and end in BLAS and LAPACK.
//
// It picks a quicker algorithm for a matrix that happens to be diagonal, triangular, banded or symmetric, which would
// lose the derivatives of the elements that are then not read. libraries.def names those tests, and turns them off.
#pragma once

#include <ebb/derivatives/fortran.h>

namespace ebb::armadillo {

#if ARMA_VERSION_MAJOR != 11

// Its tests may have other names. Each of them guards a call to one of these.
[[ebb::refuses("this version of Armadillo is unknown to it, so use 11", "arma::auxlib::*")]] void other_versions();

#else

template <class T>
[[ebb::stands_for("arma::sympd_helper::analyse_matrix")]] void find_no_symmetry(bool& is_symmetric, bool& is_definite,
                                                                                const arma::Mat<T>& /*a*/) {
  is_symmetric = is_definite = false;
}

// Refinement and equilibration change a solution only within its rounding errors.
template <class T, class X, IfFloating<T> = true>
[[ebb::stands_for("arma::auxlib::solve_square_refine", "arma::auxlib::solve_sympd_refine")]] bool solve_unrefined(
    arma::auxlib* /*selector*/, arma::Mat<T>& x, T& reciprocal, arma::Mat<T>& a, const arma::Base<T, X>& b,
    bool /*equilibrates*/) {
  return arma::auxlib::solve_square_rcond(x, reciprocal, a, b);
}

/// All three arrays are column-major, and have no gaps.
template <class T>
[[no_derivative]] bool approximate(const T* a, arma::SizeMat size, const T* b, arma::uword columns, T* x) {
  arma::Mat<T> spoilt(a, size.n_rows, size.n_cols);
  arma::Mat<T> solution;
  const bool is_found = arma::auxlib::solve_approx_svd(solution, spoilt, arma::Mat<T>(b, size.n_rows, columns));
  if (is_found) std::copy(solution.begin(), solution.end(), x);
  return is_found;
}

/// What `solve` falls back on for a singular matrix has no derivative.
template <class T, class X, IfFloating<T> = true>
[[ebb::stands_for("arma::auxlib::solve_approx_svd")]] bool solve_singular(arma::auxlib* /*selector*/, arma::Mat<T>& x,
                                                                          arma::Mat<T>& a,
                                                                          const arma::Base<T, X>& given) {
  const arma::Mat<T> b(given.get_ref());
  if (a.n_rows != b.n_rows) arma::arma_stop_logic_error("solve(): the matrices differ in their numbers of rows");
  std::vector<T> solution(a.n_cols * b.n_cols);
  const bool is_found = approximate<T>(a.memptr(), arma::size(a), b.memptr(), b.n_cols, solution.data());
  T undefined = 0;
  for (const T element : a) undefined += linear::undefined_along(element);
  for (const T element : b) undefined += linear::undefined_along(element);
  x.set_size(a.n_cols, b.n_cols);
  for (arma::uword i = 0; i < x.n_elem; ++i) x[i] = solution[i] + undefined;
  return is_found;
}

#endif

}  // namespace ebb::armadillo
