// Eigen's matrices as views, and its product kernel as the engine of the rules for large ones.
#pragma once

#include <ebb/derivatives/linear/products.h>

namespace ebb::eigen {

namespace internal = Eigen::internal;
using linear::Index;
using linear::Input;
using linear::Shape;
using linear::View;

template <bool Condition>
using If = std::enable_if_t<Condition, bool>;

template <class X>
using IfReal = IfFloating<typename internal::traits<X>::Scalar>;

template <class X>
inline constexpr bool kIsInMemory = (X::Flags & Eigen::DirectAccessBit) != 0;

template <class X>
auto view(X& x) {
  const Index inner = x.innerStride();
  const Index outer = x.outerStride();
  constexpr bool kByRows = X::IsRowMajor;
  return View(x.data(), {x.rows(), x.cols(), kByRows ? outer : inner, kByRows ? inner : outer, kByRows});
}

/// The expression itself if its elements are in memory, and otherwise its value.
template <class X>
using Stored = std::conditional_t<kIsInMemory<X>, const X&, const typename X::PlainObject>;

/// Zero, with no derivative with respect to any element.
template <class X>
typename X::Scalar undefined_along(const X& x) {
  typename X::Scalar zero = 0;
  for (Index j = 0; j < x.cols(); ++j)
    for (Index i = 0; i < x.rows(); ++i) zero += linear::undefined_along(x.coeff(i, j));
  return zero;
}

template <class T, bool RowMajor>
using MapOf = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, RowMajor ? Eigen::RowMajor : Eigen::ColMajor>,
                         Eigen::Unaligned, Eigen::OuterStride<>>;

template <bool RowMajor, class T>
auto map(const View<T>& x) {
  using Element = std::remove_const_t<T>;
  return MapOf<Element, RowMajor>(const_cast<Element*>(x.data), x.rows, x.cols,
                                  Eigen::OuterStride<>(RowMajor ? x.row_stride : x.col_stride));
}

class Engine {
 public:
  template <class T>
  static void multiply(T alpha, Input<T> a, Input<T> b, View<T> c) {
    if (c.row_major) return multiply(alpha, b.transposed(), a.transposed(), c.transposed());
    if (a.row_major) return b.row_major ? run<true, true>(alpha, a, b, c) : run<true, false>(alpha, a, b, c);
    return b.row_major ? run<false, true>(alpha, a, b, c) : run<false, false>(alpha, a, b, c);
  }

 private:
  // As an expression, a product would bring the kernels for vectors and small sizes with it, and take long to compile.
  template <bool RowsOfA, bool RowsOfB, class T>
  static void run(T alpha, Input<T> a, Input<T> b, View<T> c) {
    using Blocking =
        internal::gemm_blocking_space<Eigen::ColMajor, T, T, Eigen::Dynamic, Eigen::Dynamic, Eigen::Dynamic>;
    using Kernel =
        internal::general_matrix_matrix_product<Index, T, RowsOfA, false, T, RowsOfB, false, Eigen::ColMajor, 1>;
    using Job =
        internal::gemm_functor<T, Index, Kernel, MapOf<T, RowsOfA>, MapOf<T, RowsOfB>, MapOf<T, false>, Blocking>;
    Blocking blocking(c.rows, c.cols, a.cols, 1, true);
    auto result = map<false>(c);
    internal::parallelize_gemm<true>(Job(map<RowsOfA>(a), map<RowsOfB>(b), result, alpha, blocking), c.rows, c.cols,
                                     a.cols, false);
  }
};

/// A size at compile time, for linear::is_large().
constexpr Index at_most(int size) { return size == Eigen::Dynamic ? 1 << 16 : size; }

/// The engine for operands of these types, which is Eigen's only where they may be large and it can take them.
template <bool MayBeLarge, class First, class... X>
using EngineFor = std::conditional_t<
    MayBeLarge && std::is_floating_point_v<typename First::Scalar> && First::InnerStrideAtCompileTime == 1 &&
        ((std::is_same_v<typename First::Scalar, typename X::Scalar> && X::InnerStrideAtCompileTime == 1) && ...),
    Engine, linear::Loops>;

/// A matrix of this size or more is factorised by a rule.
inline constexpr Index kLargeFactorisation = 17;

template <class X>
inline constexpr bool kMayFactoriseByRule =
    std::is_same_v<EngineFor<at_most(X::MaxRowsAtCompileTime) >= kLargeFactorisation, X>, Engine>;

}  // namespace ebb::eigen
