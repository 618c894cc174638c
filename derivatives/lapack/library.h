// The compiled routines that stand-ins and rules call. Programs declare them in many ways, so these declarations have
// names of their own.
#pragma once

#include <ebb/derivatives/lapack/arguments.h>

namespace ebb::fortran {

using namespace blas;

// A program on Armadillo may link only that, which has the routines under other names.
#if defined(ARMA_USE_WRAPPER) && defined(ARMA_USE_FORTRAN_HIDDEN_ARGS)
#define EBB_WRAPPED "wrapper2_"
#elif defined(ARMA_USE_WRAPPER)
#define EBB_WRAPPED "wrapper_"
#else
#define EBB_WRAPPED ""
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and labels
#define EBB_QUOTE(text) #text
#define EBB_SYMBOL(prefix, name) __asm__(EBB_QUOTE(prefix) name)

// Each letter's length follows the other arguments.
#define EBB_ROUTINE(wrapper, name, ...)                                                         \
  void s##name##_routine(__VA_ARGS__) EBB_SYMBOL(__USER_LABEL_PREFIX__, wrapper "s" #name "_"); \
  void d##name##_routine(__VA_ARGS__) EBB_SYMBOL(__USER_LABEL_PREFIX__, wrapper "d" #name "_"); \
  template <class T>                                                                            \
  inline constexpr auto& name##_of = std::is_same_v<T, float> ? s##name##_routine : d##name##_routine;

using In = const void*;
using Out = void*;
using Length = std::size_t;

// NOLINTBEGIN(readability-identifier-naming): they are called as functions
EBB_ROUTINE("", scal, In, In, Out, In)
EBB_ROUTINE(EBB_WRAPPED, gemv, In, In, In, In, In, In, In, In, In, Out, In, Length)
EBB_ROUTINE(EBB_WRAPPED, gemm, In, In, In, In, In, In, In, In, In, In, In, Out, In, Length, Length)
EBB_ROUTINE(EBB_WRAPPED, getrf, In, In, Out, In, Out, Out)
EBB_ROUTINE(EBB_WRAPPED, potrf, In, In, Out, In, Out, Length)
EBB_ROUTINE(EBB_WRAPPED, syev, In, In, In, Out, In, Out, Out, In, Out, Length, Length)
EBB_ROUTINE(EBB_WRAPPED, syevd, In, In, In, Out, In, Out, Out, In, Out, In, Out, Length, Length)
EBB_ROUTINE(EBB_WRAPPED, gesvd, In, In, In, In, Out, In, Out, Out, In, Out, In, Out, In, Out, Length, Length)
EBB_ROUTINE(EBB_WRAPPED, gesdd, In, In, In, Out, In, Out, Out, In, Out, In, Out, In, Out, Out, Length)
EBB_ROUTINE(EBB_WRAPPED, gecon, In, In, In, In, In, Out, Out, Out, Out, Length)
EBB_ROUTINE(EBB_WRAPPED, pocon, In, In, In, In, In, Out, Out, Out, Out, Length)
EBB_ROUTINE(EBB_WRAPPED, trcon, In, In, In, In, In, In, Out, Out, Out, Out, Length, Length, Length)
// NOLINTEND(readability-identifier-naming)
// NOLINTEND(bugprone-macro-parentheses)

#undef EBB_ROUTINE
#undef EBB_SYMBOL
#undef EBB_QUOTE
#undef EBB_WRAPPED

/// The library, whose integers are of this type.
template <class Int>
class Library {
 public:
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    if (c.row_major) return multiply(alpha, b.transposed(), a.transposed(), c.transposed());
    const T one = 1;
    if (c.cols == 1 && c.rows > 1 && a.cols > 1) {
      const Shape stored = a.row_major ? a.transposed() : a;
      return gemv_of<T>(a.row_major ? "T" : "N", Count(stored.rows), Count(stored.cols), &alpha, a.data, leading(a),
                        b.data, Count(b.row_stride), &one, c.data, Count(1), 1);
    }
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
    std::vector<T> reals = room_for(best.reals);
    std::vector<Int> integers(static_cast<std::size_t>(best.integers));
    return run_eigen(divides, 'V', part, a.rows, a.data, values, reals.data(), static_cast<Index>(reals.size()),
                     integers.data(), best.integers);
  }

  /// The best size of the workspace of gesvd, or of gesdd, which has only the first job.
  template <class T>
  [[no_derivative]] static T svd_workspace(bool divides, char left, char right, Index rows, Index cols) {
    T best = 0;
    T unused = 0;
    run_svd<T>(divides, left, right, rows, cols, &unused, &unused, &unused, &unused, cols, &best, -1);
    return best;
  }

  /// The matrices are column-major, and have no gaps.
  template <class T>
  static Index singular_vectors(bool divides, char job, View<T> a, T* values, T* u, View<T> vt) {
    std::vector<T> work = room_for(svd_workspace<T>(divides, job, job, a.rows, a.cols));
    return run_svd(divides, job, job, a.rows, a.cols, a.data, values, u, vt.data, vt.rows, work.data(),
                   static_cast<Index>(work.size()));
  }

  template <class T>
  [[no_derivative]] static T condition_of_lu(char kind, const T* a, Shape shape, T norm) {
    Estimate<T> e({a, shape});
    gecon_of<T>(&kind, Count(shape.rows), e.a.data, leading(e.a), &norm, &e.value, e.reals.data(), e.integers.data(),
                &e.info, 1);
    return e.value;
  }

  template <class T>
  [[no_derivative]] static T condition_of_cholesky(const T* l, Shape shape, T norm) {
    Estimate<T> e({l, shape});
    pocon_of<T>("L", Count(shape.rows), e.a.data, leading(e.a), &norm, &e.value, e.reals.data(), e.integers.data(),
                &e.info, 1);
    return e.value;
  }

  template <class T>
  [[no_derivative]] static T condition_of_triangle(char kind, char part, char diagonal, const T* a, Shape shape) {
    Estimate<T> e({a, shape});
    trcon_of<T>(&kind, &part, &diagonal, Count(shape.rows), e.a.data, leading(e.a), &e.value, e.reals.data(),
                e.integers.data(), &e.info, 1, 1, 1);
    return e.value;
  }

 private:
  /// An integer argument, which lives until the call ends.
  struct Count {
    explicit Count(Index given) : value(static_cast<Int>(given)) {}
    operator In() const { return &value; }
    Int value;
  };

  /// What an estimate of a condition number needs: the matrix by columns, and workspace.
  template <class T>
  struct Estimate {
    explicit Estimate(Input<T> given)
        : copy(zeros<T>(given.row_major ? given.rows : 0, given.rows)),
          a(given.row_major ? copy.view() : given),
          reals(static_cast<std::size_t>(4 * given.rows)),
          integers(static_cast<std::size_t>(given.rows)) {
      copy_elements(given, copy.view());
    }

    Dense<T> copy;
    View<const T> a;
    std::vector<T> reals;
    std::vector<Int> integers;
    T value = 0;
    Int info = 0;
  };

  /// In float, the size that a query gives may have been rounded down.
  template <class T>
  static std::vector<T> room_for(T size) {
    return std::vector<T>(static_cast<std::size_t>(size * (1 + std::numeric_limits<T>::epsilon())) + 1);
  }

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

  template <class T>
  static Int run_svd(bool divides, char left, char right, Index rows, Index cols, T* a, T* values, T* u, T* vt,
                     Index vt_rows, T* work, Index length) {
    const Count stride(std::max<Index>(1, rows));
    const Count vt_stride(std::max<Index>(1, vt_rows));
    std::vector<Int> integers(static_cast<std::size_t>(divides && length > 0 ? 8 * std::min(rows, cols) : 0));
    Int info = 0;
    if (divides)
      gesdd_of<T>(&left, Count(rows), Count(cols), a, stride, values, u, stride, vt, vt_stride, work, Count(length),
                  integers.data(), &info, 1);
    else
      gesvd_of<T>(&left, &right, Count(rows), Count(cols), a, stride, values, u, stride, vt, vt_stride, work,
                  Count(length), &info, 1, 1);
    return info;
  }
};

}  // namespace ebb::fortran
