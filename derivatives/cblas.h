// The common real routines of CBLAS, in single and double precision. The tool includes this at the end of a file that
// has included a <cblas.h>. Large products and solves, and their derivatives, are run by that library.
#pragma once

#include <ebb/derivatives/linear/blas.h>

namespace ebb::cblas {

using linear::Index;
using linear::Input;
using linear::Shape;
using linear::View;

class Engine {
 public:
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    choose<T>(cblas_sgemm, cblas_dgemm)(order(c), transposition(a, c), transposition(b, c), count(c.rows),
                                        count(c.cols), count(a.cols), alpha, a.data, leading(a), b.data, leading(b), 1,
                                        c.data, leading(c));
  }

  template <class T>
  static void solve(linear::Triangle part, Input<T> a, View<T> b) {
    const bool is_stored_lower = part.lower == (a.row_major == b.row_major);
    choose<T>(cblas_strsm, cblas_dtrsm)(order(b), CblasLeft, is_stored_lower ? CblasLower : CblasUpper,
                                        transposition(a, b), part.unit ? CblasUnit : CblasNonUnit, count(b.rows),
                                        count(b.cols), 1, a.data, leading(a), b.data, leading(b));
  }

  /// Whether `scal` by zero does, on which libraries and their versions disagree.
  template <class T>
  [[no_derivative, gnu::const]] static bool scaling_clears_nan() {
    T x = std::numeric_limits<T>::quiet_NaN();
    choose<T>(cblas_sscal, cblas_dscal)(1, 0, &x, 1);
    return x == 0;
  }

 private:
  template <class T, class Single, class Double>
  static auto* choose([[maybe_unused]] Single* single, [[maybe_unused]] Double* twice) {
    if constexpr (std::is_same_v<T, float>)
      return single;
    else
      return twice;
  }

  // Libraries differ in their type of integer.
  template <class Result, class Count, class... Others>
  static Count count_type(Result (*)(Count, Others...));
  using Count = decltype(count_type(cblas_dscal));

  static Count count(Index value) { return static_cast<Count>(value); }
  static Count leading(const Shape& x) { return count(x.row_major ? x.row_stride : x.col_stride); }
  static decltype(CblasRowMajor) order(const Shape& x) { return x.row_major ? CblasRowMajor : CblasColMajor; }
  static decltype(CblasTrans) transposition(const Shape& x, const Shape& like) {
    return x.row_major == like.row_major ? CblasNoTrans : CblasTrans;
  }
};

#define EBB_CBLAS(name)                                                               \
  template <class... Arguments>                                                       \
  [[ebb::stands_for("cblas_s" #name, "cblas_d" #name)]] auto name(Arguments... given) \
      -> decltype(blas::name<Engine>(given...)) {                                     \
    return blas::name<Engine>(given...);                                              \
  }

EBB_CBLAS(dot)
EBB_CBLAS(nrm2)
EBB_CBLAS(asum)
EBB_CBLAS(axpy)
EBB_CBLAS(scal)
EBB_CBLAS(copy)
EBB_CBLAS(swap)
EBB_CBLAS(gemv)
EBB_CBLAS(ger)
EBB_CBLAS(trsv)
EBB_CBLAS(symv)
EBB_CBLAS(trmv)
EBB_CBLAS(gemm)
EBB_CBLAS(trsm)
EBB_CBLAS(symm)
EBB_CBLAS(trmm)
EBB_CBLAS(syrk)

#undef EBB_CBLAS

}  // namespace ebb::cblas
