// BLAS and LAPACK as Fortran has them, and LAPACKE. The tool includes this at the end of a file that calls one of these
// routines. Programs declare them in many ways, so nothing here depends on their declarations.
#pragma once

#include <ebb/derivatives/linear/lapack.h>

namespace ebb::fortran {

using namespace blas;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and labels
#define EBB_QUOTE(text) #text
#define EBB_SYMBOL(prefix, name) __asm__(EBB_QUOTE(prefix) name)

// Each letter's length follows the other arguments.
#define EBB_ROUTINE(name, ...)                                                          \
  void s##name##_routine(__VA_ARGS__) EBB_SYMBOL(__USER_LABEL_PREFIX__, "s" #name "_"); \
  void d##name##_routine(__VA_ARGS__) EBB_SYMBOL(__USER_LABEL_PREFIX__, "d" #name "_"); \
  template <class T>                                                                    \
  inline constexpr auto& name##_of = std::is_same_v<T, float> ? s##name##_routine : d##name##_routine;

using In = const void*;
using Out = void*;
using Length = std::size_t;

// NOLINTBEGIN(readability-identifier-naming): they are called as functions
EBB_ROUTINE(scal, In, In, Out, In)
EBB_ROUTINE(gemm, In, In, In, In, In, In, In, In, In, In, In, Out, In, Length, Length)
EBB_ROUTINE(getrf, In, In, Out, In, Out, Out)
EBB_ROUTINE(potrf, In, In, Out, In, Out, Length)
EBB_ROUTINE(syev, In, In, In, Out, In, Out, Out, In, Out, Length, Length)
EBB_ROUTINE(syevd, In, In, In, Out, In, Out, Out, In, Out, In, Out, Length, Length)
// NOLINTEND(readability-identifier-naming)

#undef EBB_ROUTINE
#undef EBB_SYMBOL
#undef EBB_QUOTE

/// The library, whose integers are of this type.
template <class Int>
class Library {
 public:
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    if (c.row_major) return multiply(alpha, b.transposed(), a.transposed(), c.transposed());
    const T one = 1;
    gemm_of<T>(a.row_major ? "T" : "N", b.row_major ? "T" : "N", Count(c.rows), Count(c.cols), Count(a.cols), &alpha,
               a.data, leading(a), b.data, leading(b), &one, c.data, leading(c), 1, 1);
  }

  /// Whether `scal` by zero does, on which libraries and their versions disagree.
  template <class T>
  [[no_derivative, gnu::const]] static bool scaling_clears_nan() {
    const T zero = 0;
    T x = std::numeric_limits<T>::quiet_NaN();
    scal_of<T>(Count(1), &zero, &x, Count(1));
    return x == 0;
  }

  template <class T>
  static Int lu(View<T> a, Int* swaps) {
    Int info = 0;
    getrf_of<T>(Count(a.rows), Count(a.cols), a.data, leading(a), swaps, &info);
    return info;
  }

  template <class T>
  static Index cholesky(View<T> a) {
    Int info = 0;
    potrf_of<T>(a.row_major ? "U" : "L", Count(a.rows), a.data, leading(a), &info, 1);
    return info - 1;
  }

  template <class T>
  struct Workspace {
    T reals;
    Int integers;
  };

  /// The best sizes of the workspace of syev or syevd.
  template <class T>
  [[no_derivative]] static Workspace<T> eigen_workspace(bool divides, char job, char part, Index size) {
    Workspace<T> best{0, 0};
    T unused = 0;
    run_eigen(divides, job, part, size, &unused, &unused, &best.reals, -1, &best.integers, -1);
    return best;
  }

  template <class T>
  static Index eigenvectors(bool divides, char part, View<T> a, T* values) {
    const Workspace<T> best = eigen_workspace<T>(divides, 'V', part, a.rows);
    // In float, the size may have been rounded down.
    const auto size = static_cast<Index>(best.reals * (1 + std::numeric_limits<T>::epsilon())) + 1;
    std::vector<T> reals(static_cast<std::size_t>(size));
    std::vector<Int> integers(static_cast<std::size_t>(best.integers));
    return run_eigen(divides, 'V', part, a.rows, a.data, values, reals.data(), size, integers.data(), best.integers);
  }

 private:
  /// An integer argument, which lives until the call ends.
  struct Count {
    explicit Count(Index given) : value(static_cast<Int>(given)) {}
    operator In() const { return &value; }
    Int value;
  };

  static Count leading(const Shape& x) { return Count(std::max<Index>(1, x.row_major ? x.row_stride : x.col_stride)); }

  template <class T>
  static Int run_eigen(bool divides, char job, char part, Index size, T* a, T* values, T* reals, Index real_count,
                       Int* integers, Index integer_count) {
    const Count stride(std::max<Index>(1, size));
    Int info = 0;
    if (divides)
      syevd_of<T>(&job, &part, Count(size), a, stride, values, reals, Count(real_count), integers, Count(integer_count),
                  &info, 1, 1);
    else
      syev_of<T>(&job, &part, Count(size), a, stride, values, reals, Count(real_count), &info, 1, 1);
    return info;
  }
};

// ---- Fortran ----

using Letter = const char*;

inline int side_option(char given) { return option(given, kLeft, 'L', 'R'); }

#define EBB_PARAMETERS(...) __VA_ARGS__

/// Stands in for the routine, however its pointers are qualified, and with or without the lengths of its letters. The
/// last argument is the body, in which the `parameters` have elements of type T and integers of type Int.
#define EBB_FORTRAN(name, parameters, ...)                                                     \
  template <class T, class Int, class... Lengths, class L = Library<Int>>                      \
  auto run_##name(EBB_PARAMETERS parameters, Lengths...) {                                     \
    __VA_ARGS__;                                                                               \
  }                                                                                            \
  template <class... Arguments>                                                                \
  [[ebb::stands_for("s" #name "_", "d" #name "_")]] auto name##_in_fortran(Arguments... given) \
      -> decltype(run_##name(given...)) {                                                      \
    return run_##name(given...);                                                               \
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
// clang-format on

#undef EBB_FORTRAN
#undef EBB_PARAMETERS

// ---- LAPACKE ----

#ifdef lapack_int
#define EBB_LAPACKE(name)                                                                                      \
  template <class... Arguments>                                                                                \
  [[ebb::stands_for("LAPACKE_s" #name, "LAPACKE_d" #name)]] lapack_int name##_in_lapacke(Arguments... given) { \
    return static_cast<lapack_int>(name<Library<lapack_int>>(given...));                                       \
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

#undef EBB_LAPACKE
#endif
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ebb::fortran
