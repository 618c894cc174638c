// BLAS and LAPACK as Fortran has them, and LAPACKE. The tool includes this at the end of a file that calls one of these
// routines. Programs declare them in many ways, so nothing here depends on their declarations.
#pragma once

#include <ebb/derivatives/lapack/bands.h>
#include <ebb/derivatives/lapack/conditions.h>
#include <ebb/derivatives/lapack/equations.h>
#include <ebb/derivatives/lapack/least_squares.h>
#include <ebb/derivatives/lapack/library.h>
#include <ebb/derivatives/lapack/spectra.h>

namespace ebb::fortran {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists

// ---- Fortran ----

using Letter = const char*;

#define EBB_PARAMETERS(...) __VA_ARGS__
// The others are Armadillo's.
#define EBB_SPELLINGS(name) name, "wrapper_" name, "wrapper2_" name

/// Stands in for the routine, however its pointers are qualified, and with or without the lengths of its letters. The
/// last argument is the body, in which the `parameters` have elements of type T and integers of type Int.
#define EBB_FORTRAN(name, parameters, ...)                                                                \
  template <class T, class Int, class... Lengths, class L = Library<Int>>                                 \
  auto run_##name(EBB_PARAMETERS parameters, Lengths...) {                                                \
    __VA_ARGS__;                                                                                          \
  }                                                                                                       \
  template <class... Arguments>                                                                           \
  [[ebb::stands_for(EBB_SPELLINGS("s" #name "_"), EBB_SPELLINGS("d" #name "_"))]] auto name##_in_fortran( \
      Arguments... given) -> decltype(run_##name(given...)) {                                             \
    return run_##name(given...);                                                                          \
  }

// clang-format off
EBB_FORTRAN(dot, (const Int* n, const T* x, const Int* incx, const T* y, const Int* incy),
  return blas::dot<L>(*n, x, *incx, y, *incy))
EBB_FORTRAN(nrm2, (const Int* n, const T* x, const Int* incx),
  return blas::nrm2<L>(*n, x, *incx))
EBB_FORTRAN(asum, (const Int* n, const T* x, const Int* incx),
  return blas::asum<L>(*n, x, *incx))
EBB_FORTRAN(axpy, (const Int* n, const T* alpha, const T* x, const Int* incx, T* y, const Int* incy),
  return blas::axpy<L>(*n, *alpha, x, *incx, y, *incy))
EBB_FORTRAN(scal, (const Int* n, const T* alpha, T* x, const Int* incx),
  return blas::scal<L>(*n, *alpha, x, *incx))
EBB_FORTRAN(copy, (const Int* n, const T* x, const Int* incx, T* y, const Int* incy),
  return blas::copy<L>(*n, x, *incx, y, *incy))
EBB_FORTRAN(swap, (const Int* n, T* x, const Int* incx, T* y, const Int* incy),
  return blas::swap<L>(*n, x, *incx, y, *incy))
EBB_FORTRAN(gemv, (Letter turn, const Int* m, const Int* n, const T* alpha, const T* a, const Int* lda, const T* x,
                   const Int* incx, const T* beta, T* y, const Int* incy),
  return blas::gemv<L>(kByColumns, transposition_option(*turn), *m, *n, *alpha, a, *lda, x, *incx, *beta, y, *incy))
EBB_FORTRAN(ger, (const Int* m, const Int* n, const T* alpha, const T* x, const Int* incx, const T* y, const Int* incy,
                   T* a, const Int* lda),
  return blas::ger<L>(kByColumns, *m, *n, *alpha, x, *incx, y, *incy, a, *lda))
EBB_FORTRAN(trsv, (Letter part, Letter turn, Letter diagonal, const Int* n, const T* a, const Int* lda, T* x,
                   const Int* incx),
  return blas::trsv<L>(kByColumns, part_option(*part), transposition_option(*turn), diagonal_option(*diagonal), *n, a,
      *lda, x, *incx))
EBB_FORTRAN(trmv, (Letter part, Letter turn, Letter diagonal, const Int* n, const T* a, const Int* lda, T* x,
                   const Int* incx),
  return blas::trmv<L>(kByColumns, part_option(*part), transposition_option(*turn), diagonal_option(*diagonal), *n, a,
      *lda, x, *incx))
EBB_FORTRAN(symv, (Letter part, const Int* n, const T* alpha, const T* a, const Int* lda, const T* x, const Int* incx,
                   const T* beta, T* y, const Int* incy),
  return blas::symv<L>(kByColumns, part_option(*part), *n, *alpha, a, *lda, x, *incx, *beta, y, *incy))
EBB_FORTRAN(gemm, (Letter turn_a, Letter turn_b, const Int* m, const Int* n, const Int* k, const T* alpha, const T* a,
                   const Int* lda, const T* b, const Int* ldb, const T* beta, T* c, const Int* ldc),
  return blas::gemm<L>(kByColumns, transposition_option(*turn_a), transposition_option(*turn_b), *m, *n, *k, *alpha, a,
      *lda, b, *ldb, *beta, c, *ldc))
EBB_FORTRAN(trsm, (Letter side, Letter part, Letter turn, Letter diagonal, const Int* m, const Int* n, const T* alpha,
                   const T* a, const Int* lda, T* b, const Int* ldb),
  return blas::trsm<L>(kByColumns, side_option(*side), part_option(*part), transposition_option(*turn),
      diagonal_option(*diagonal), *m, *n, *alpha, a, *lda, b, *ldb))
EBB_FORTRAN(trmm, (Letter side, Letter part, Letter turn, Letter diagonal, const Int* m, const Int* n, const T* alpha,
                   const T* a, const Int* lda, T* b, const Int* ldb),
  return blas::trmm<L>(kByColumns, side_option(*side), part_option(*part), transposition_option(*turn),
      diagonal_option(*diagonal), *m, *n, *alpha, a, *lda, b, *ldb))
EBB_FORTRAN(symm, (Letter side, Letter part, const Int* m, const Int* n, const T* alpha, const T* a, const Int* lda,
                   const T* b, const Int* ldb, const T* beta, T* c, const Int* ldc),
  return blas::symm<L>(kByColumns, side_option(*side), part_option(*part), *m, *n, *alpha, a, *lda, b, *ldb, *beta, c,
      *ldc))
EBB_FORTRAN(syrk, (Letter part, Letter turn, const Int* n, const Int* k, const T* alpha, const T* a, const Int* lda,
                   const T* beta, T* c, const Int* ldc),
  return blas::syrk<L>(kByColumns, part_option(*part), transposition_option(*turn), *n, *k, *alpha, a, *lda, *beta, c,
      *ldc))

EBB_FORTRAN(getrf, (const Int* m, const Int* n, T* a, const Int* lda, Int* swaps, Int* info),
  *info = static_cast<Int>(blas::getrf<L>(kByColumns, *m, *n, a, *lda, swaps)))
EBB_FORTRAN(getrs, (Letter turn, const Int* n, const Int* columns, const T* a, const Int* lda, const Int* swaps, T* b,
                   const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::getrs<L>(kByColumns, *turn, *n, *columns, a, *lda, swaps, b, *ldb)))
EBB_FORTRAN(gesv, (const Int* n, const Int* columns, T* a, const Int* lda, Int* swaps, T* b, const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::gesv<L>(kByColumns, *n, *columns, a, *lda, swaps, b, *ldb)))
EBB_FORTRAN(trtrs, (Letter part, Letter turn, Letter diagonal, const Int* n, const Int* columns, const T* a,
                   const Int* lda, T* b, const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::trtrs<L>(kByColumns, *part, *turn, *diagonal, *n, *columns, a, *lda, b, *ldb)))
EBB_FORTRAN(potrf, (Letter part, const Int* n, T* a, const Int* lda, Int* info),
  *info = static_cast<Int>(blas::potrf<L>(kByColumns, *part, *n, a, *lda)))
EBB_FORTRAN(potrs, (Letter part, const Int* n, const Int* columns, const T* a, const Int* lda, T* b, const Int* ldb,
                   Int* info),
  *info = static_cast<Int>(blas::potrs<L>(kByColumns, *part, *n, *columns, a, *lda, b, *ldb)))
EBB_FORTRAN(posv, (Letter part, const Int* n, const Int* columns, T* a, const Int* lda, T* b, const Int* ldb,
                   Int* info),
  *info = static_cast<Int>(blas::posv<L>(kByColumns, *part, *n, *columns, a, *lda, b, *ldb)))
EBB_FORTRAN(gtsv, (const Int* n, const Int* columns, T* below, T* diagonal, T* above, T* b, const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::gtsv<L>(kByColumns, *n, *columns, below, diagonal, above, b, *ldb)))
EBB_FORTRAN(trtri, (Letter part, Letter diagonal, const Int* n, T* a, const Int* lda, Int* info),
  *info = static_cast<Int>(blas::trtri<L>(kByColumns, *part, *diagonal, *n, a, *lda)))
EBB_FORTRAN(potri, (Letter part, const Int* n, T* a, const Int* lda, Int* info),
  *info = static_cast<Int>(blas::potri<L>(kByColumns, *part, *n, a, *lda)))
EBB_FORTRAN(gbtrf, (const Int* m, const Int* n, const Int* kl, const Int* ku, T* a, const Int* lda, Int* swaps,
                   Int* info),
  *info = static_cast<Int>(blas::gbtrf<L>(kByColumns, *m, *n, *kl, *ku, a, *lda, swaps)))
EBB_FORTRAN(gbtrs, (Letter turn, const Int* n, const Int* kl, const Int* ku, const Int* columns, const T* a,
                   const Int* lda, const Int* swaps, T* b, const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::gbtrs<L>(kByColumns, *turn, *n, *kl, *ku, *columns, a, *lda, swaps, b, *ldb)))
EBB_FORTRAN(gbsv, (const Int* n, const Int* kl, const Int* ku, const Int* columns, T* a, const Int* lda, Int* swaps,
                   T* b, const Int* ldb, Int* info),
  *info = static_cast<Int>(blas::gbsv<L>(kByColumns, *n, *kl, *ku, *columns, a, *lda, swaps, b, *ldb)))

EBB_FORTRAN(lange, (Letter kind, const Int* m, const Int* n, const T* a, const Int* lda, T* /*work*/),
  return blas::lange<L>(kByColumns, *kind, *m, *n, a, *lda))
EBB_FORTRAN(lansy, (Letter kind, Letter part, const Int* n, const T* a, const Int* lda, T* /*work*/),
  return blas::lansy<L>(kByColumns, *kind, *part, *n, a, *lda))
EBB_FORTRAN(gecon, (Letter kind, const Int* n, const T* a, const Int* lda, const T* norm, T* reciprocal, T* /*work*/,
                   Int* /*integers*/, Int* info),
  *info = static_cast<Int>(blas::gecon<L>(kByColumns, *kind, *n, a, *lda, *norm, reciprocal)))
EBB_FORTRAN(pocon, (Letter part, const Int* n, const T* a, const Int* lda, const T* norm, T* reciprocal, T* /*work*/,
                   Int* /*integers*/, Int* info),
  *info = static_cast<Int>(blas::pocon<L>(kByColumns, *part, *n, a, *lda, *norm, reciprocal)))
EBB_FORTRAN(trcon, (Letter kind, Letter part, Letter diagonal, const Int* n, const T* a, const Int* lda, T* reciprocal,
                   T* /*work*/, Int* /*integers*/, Int* info),
  *info = static_cast<Int>(blas::trcon<L>(kByColumns, *kind, *part, *diagonal, *n, a, *lda, reciprocal)))

/// A workspace of length -1 asks for the best length. Nothing else is then done.
template <class T, class Int>
bool answers_query(const Int* length, T* work, T best) {
  *work = best;
  return *length == -1;
}

EBB_FORTRAN(getri, (const Int* n, T* a, const Int* lda, const Int* swaps, T* work, const Int* length, Int* info),
  const bool is_query = answers_query(length, work, static_cast<T>(std::max<Int>(1, *n)));
  *info = is_query ? 0 : static_cast<Int>(getri<L>(kByColumns, *n, a, *lda, swaps)))
EBB_FORTRAN(syev, (Letter job, Letter part, const Int* n, T* a, const Int* lda, T* values, T* work, const Int* length,
                   Int* info),
  const bool is_query = answers_query(length, work, L::template eigen_workspace<T>(false, *job, *part, *n).reals);
  *info = is_query ? 0 : static_cast<Int>(syev<L>(kByColumns, *job, *part, *n, a, *lda, values)))
EBB_FORTRAN(syevd, (Letter job, Letter part, const Int* n, T* a, const Int* lda, T* values, T* work, const Int* length,
                   Int* integers, const Int* integer_length, Int* info),
  const auto best = L::template eigen_workspace<T>(true, *job, *part, *n);
  *integers = best.integers;
  const bool is_query = answers_query(length, work, best.reals) || *integer_length == -1;
  *info = is_query ? 0 : static_cast<Int>(syevd<L>(kByColumns, *job, *part, *n, a, *lda, values)))
EBB_FORTRAN(geqrf, (const Int* m, const Int* n, T* a, const Int* lda, T* taus, T* work, const Int* length, Int* info),
  const bool is_query = answers_query(length, work, static_cast<T>(std::max<Int>(1, *n)));
  *info = is_query ? 0 : static_cast<Int>(geqrf<L>(kByColumns, *m, *n, a, *lda, taus)))
EBB_FORTRAN(orgqr, (const Int* m, const Int* n, const Int* k, T* a, const Int* lda, const T* taus, T* work,
                   const Int* length, Int* info),
  const bool is_query = answers_query(length, work, static_cast<T>(std::max<Int>(1, *n)));
  *info = is_query ? 0 : static_cast<Int>(orgqr<L>(kByColumns, *m, *n, *k, a, *lda, taus)))
EBB_FORTRAN(ormqr, (Letter side, Letter turn, const Int* m, const Int* n, const Int* k, const T* a, const Int* lda,
                   const T* taus, T* c, const Int* ldc, T* work, const Int* length, Int* info),
  const bool is_query = answers_query(length, work, static_cast<T>(1 + std::max(*m, *n)));
  *info = is_query ? 0 : static_cast<Int>(ormqr<L>(kByColumns, *side, *turn, *m, *n, *k, a, *lda, taus, c, *ldc)))
EBB_FORTRAN(gels, (Letter turn, const Int* m, const Int* n, const Int* columns, T* a, const Int* lda, T* b,
                   const Int* ldb, T* work, const Int* length, Int* info),
  const bool is_query = answers_query(length, work, static_cast<T>(1 + 2 * std::min(*m, *n) + *columns));
  *info = is_query ? 0 : static_cast<Int>(gels<L>(kByColumns, *turn, *m, *n, *columns, a, *lda, b, *ldb)))
EBB_FORTRAN(gesvd, (Letter left, Letter right, const Int* m, const Int* n, T* a, const Int* lda, T* values, T* u,
                   const Int* ldu, T* vt, const Int* ldvt, T* work, const Int* length, Int* info),
  const bool is_query = answers_query(length, work, L::template svd_workspace<T>(false, *left, *right, *m, *n));
  *info = is_query ? 0 : static_cast<Int>(
      gesvd<L>(kByColumns, *left, *right, *m, *n, a, *lda, values, u, *ldu, vt, *ldvt, work)))
EBB_FORTRAN(gesdd, (Letter job, const Int* m, const Int* n, T* a, const Int* lda, T* values, T* u, const Int* ldu,
                   T* vt, const Int* ldvt, T* work, const Int* length, Int* /*integers*/, Int* info),
  const bool is_query = answers_query(length, work, L::template svd_workspace<T>(true, *job, *job, *m, *n));
  *info = is_query ? 0 : static_cast<Int>(gesdd<L>(kByColumns, *job, *m, *n, a, *lda, values, u, *ldu, vt, *ldvt)))
// clang-format on

#undef EBB_FORTRAN
#undef EBB_SPELLINGS
#undef EBB_PARAMETERS

// ---- LAPACKE ----

#ifdef lapack_int
/// A norm, or else `info`.
template <class Result>
using InLapacke = std::conditional_t<std::is_integral_v<Result>, lapack_int, Result>;

#define EBB_LAPACKE(name)                                                                                \
  template <class... Arguments>                                                                          \
  [[ebb::stands_for("LAPACKE_s" #name, "LAPACKE_d" #name)]] auto name##_in_lapacke(Arguments... given) { \
    const auto result = name<Library<lapack_int>>(given...);                                             \
    return static_cast<InLapacke<std::decay_t<decltype(result)>>>(result);                               \
  }

EBB_LAPACKE(getrf)
EBB_LAPACKE(getrs)
EBB_LAPACKE(gesv)
EBB_LAPACKE(getri)
EBB_LAPACKE(trtrs)
EBB_LAPACKE(potrf)
EBB_LAPACKE(potrs)
EBB_LAPACKE(posv)
EBB_LAPACKE(gtsv)
EBB_LAPACKE(syev)
EBB_LAPACKE(syevd)
EBB_LAPACKE(trtri)
EBB_LAPACKE(potri)
EBB_LAPACKE(gbtrf)
EBB_LAPACKE(gbtrs)
EBB_LAPACKE(gbsv)
EBB_LAPACKE(lange)
EBB_LAPACKE(lansy)
EBB_LAPACKE(gecon)
EBB_LAPACKE(pocon)
EBB_LAPACKE(trcon)
EBB_LAPACKE(geqrf)
EBB_LAPACKE(orgqr)
EBB_LAPACKE(ormqr)
EBB_LAPACKE(gels)
EBB_LAPACKE(gesvd)
EBB_LAPACKE(gesdd)

#undef EBB_LAPACKE
#endif
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ebb::fortran
