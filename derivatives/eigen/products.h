// Every product of dense, triangular and self-adjoint matrices, and every triangular solve, as the two kernels of
// linear/products.h.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/linear/fixed_product.h>

namespace ebb::eigen {

template <class X>
using ShapeOf = typename internal::evaluator_traits<X>::Shape;

template <class X>
inline constexpr bool kIsDense = std::is_same_v<ShapeOf<X>, Eigen::DenseShape>;

template <class X>
inline constexpr bool kIsOperand = kIsDense<X> || std::is_same_v<ShapeOf<X>, Eigen::TriangularShape> ||
                                   std::is_same_v<ShapeOf<X>, Eigen::SelfAdjointShape>;

template <class Lhs, class Rhs>
using IfOperands = If<kIsOperand<Lhs> && kIsOperand<Rhs>>;

/// Calls `use(matrix, factor)`, with a matrix in memory whose multiple is the expression.
template <class X, class Use>
void with_operand(const X& x, Use use) {
  using T = typename X::Scalar;
  if constexpr (!kIsDense<X>) {
    const typename X::DenseMatrixType whole(x);
    use(whole, T(1));
  } else if constexpr (Eigen::NumTraits<T>::IsComplex) {
    const Stored<X> stored(x);
    use(stored, T(1));
  } else {
    using Traits = internal::blas_traits<X>;
    const auto& unscaled = Traits::extract(x);
    const Stored<std::decay_t<decltype(unscaled)>> stored(unscaled);
    use(stored, Traits::extractScalarFactor(x));
  }
}

template <class Selector, class To, class Lhs, class Rhs, class T, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::scaleAndAddTo",
                  "Eigen::internal::generic_product_impl_base::scaleAndAddTo")]] void
add_scaled_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs, const T& alpha) {
  eigen_assert(to.rows() == lhs.rows() && to.cols() == rhs.cols());
  if constexpr (!kIsInMemory<To>) {
    typename To::PlainObject sum(to);
    add_scaled_product(selector, sum, lhs, rhs, alpha);
    to = sum;
  } else {
    with_operand(lhs, [&](const auto& a, auto a_factor) {
      with_operand(rhs, [&](const auto& b, auto b_factor) {
        using A = std::decay_t<decltype(a)>;
        using B = std::decay_t<decltype(b)>;
        constexpr bool kMayBeLarge =
            linear::is_large(at_most(A::MaxRowsAtCompileTime), at_most(B::MaxColsAtCompileTime),
                             std::min(at_most(A::MaxColsAtCompileTime), at_most(B::MaxRowsAtCompileTime)));
        const typename To::Scalar factor = alpha * a_factor * b_factor;
        linear::multiply<EngineFor<kMayBeLarge, To, A, B>>(factor, view(a), view(b), view(to));
      });
    });
  }
}

template <class X>
inline constexpr bool kHasFixedStrides = [] {
  if constexpr (kIsInMemory<X>)
    return X::InnerStrideAtCompileTime == 1 && (X::IsVectorAtCompileTime || X::OuterStrideAtCompileTime > 0);
  return false;
}();

template <class X, Index Outer = X::IsVectorAtCompileTime ? X::SizeAtCompileTime : X::OuterStrideAtCompileTime>
using FixedShapeOf = linear::FixedShape<X::RowsAtCompileTime, X::ColsAtCompileTime, X::IsRowMajor ? Outer : 1,
                                        X::IsRowMajor ? 1 : Outer>;

/// Whether a product has a kernel of its own. Smaller ones do better as scalars, which dissolve into their callers.
template <class To, class Lhs, class Rhs>
inline constexpr bool kIsFixedProduct = [] {
  constexpr Index kRows = Lhs::RowsAtCompileTime;
  constexpr Index kDepth = Lhs::ColsAtCompileTime;
  constexpr Index kCols = Rhs::ColsAtCompileTime;
  using T = typename To::Scalar;
  return kIsDense<Lhs> && kIsDense<Rhs> && (std::is_same_v<T, float> || std::is_same_v<T, double>) &&
         std::is_same_v<typename Lhs::Scalar, typename Rhs::Scalar> && std::is_same_v<T, typename Lhs::Scalar> &&
         std::min({kRows, kDepth, kCols}) > 0 && std::max({kRows, kDepth, kCols}) <= 24 &&
         kRows * kDepth * kCols >= 32 && Rhs::RowsAtCompileTime == kDepth && To::RowsAtCompileTime == kRows &&
         To::ColsAtCompileTime == kCols && kHasFixedStrides<To>;
}();

/// to = sign lhs rhs, or with `Adds`, to += sign lhs rhs.
template <int Sign, bool Adds, class Selector, class To, class Lhs, class Rhs>
void store_product([[maybe_unused]] Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  if constexpr (kIsFixedProduct<To, Lhs, Rhs>) {
    using A = std::conditional_t<kHasFixedStrides<Lhs>, Lhs, typename Lhs::PlainObject>;
    using B = std::conditional_t<kHasFixedStrides<Rhs>, Rhs, typename Rhs::PlainObject>;
    const A& a(lhs);
    const B& b(rhs);
    linear::FixedProduct<FixedShapeOf<To>, FixedShapeOf<A>, FixedShapeOf<B>, Sign, Adds, typename To::Scalar>::run(
        to.data(), a.data(), b.data());
  } else {
    if constexpr (!Adds) to.setZero();
    add_scaled_product(selector, to, lhs, rhs, typename To::Scalar(Sign));
  }
}

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::addTo",
                  "Eigen::internal::generic_product_impl_base::addTo")]] void
add_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  store_product<1, true>(selector, to, lhs, rhs);
}

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::subTo",
                  "Eigen::internal::generic_product_impl_base::subTo")]] void
subtract_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  store_product<-1, true>(selector, to, lhs, rhs);
}

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::evalTo",
                  "Eigen::internal::generic_product_impl_base::evalTo")]] void
assign_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  store_product<1, false>(selector, to, lhs, rhs);
}

template <class Matrix, unsigned Part, class U, class T>
[[ebb::stands_for("Eigen::SelfAdjointView::rankUpdate")]] auto& add_square(Eigen::SelfAdjointView<Matrix, Part>& to,
                                                                           const Eigen::MatrixBase<U>& u,
                                                                           const T& alpha) {
  const auto square = (u * u.adjoint()).eval();
  to.nestedExpression().const_cast_derived().template triangularView<Part>() += alpha * square;
  return to;
}

template <class Matrix, unsigned Part, class U, class V, class T>
[[ebb::stands_for("Eigen::SelfAdjointView::rankUpdate")]] auto& add_symmetric_product(
    Eigen::SelfAdjointView<Matrix, Part>& to, const Eigen::MatrixBase<U>& u, const Eigen::MatrixBase<V>& v,
    const T& alpha) {
  const auto half = (alpha * u * v.adjoint()).eval();
  to.nestedExpression().const_cast_derived().template triangularView<Part>() += half + half.adjoint();
  return to;
}

template <class Lhs, class Rhs, int Part, bool IsOuter, class To, class Product, class T>
[[ebb::stands_for("Eigen::general_product_to_triangular_selector::run")]] void add_product_to_triangle(
    Eigen::general_product_to_triangular_selector<Lhs, Rhs, Part, IsOuter>* /*selector*/, To& to,
    const Product& product, const T& alpha, bool adds) {
  const typename Product::PlainObject whole(product);
  if (!adds) to.template triangularView<Part>().setZero();
  to.template triangularView<Part>() += alpha * whole;
}

template <class Lhs, class Rhs, int Side, int Mode, int Unrolling, int Vectors, class A, class B>
[[ebb::stands_for("Eigen::internal::triangular_solver_selector::run")]] void solve_triangle(
    internal::triangular_solver_selector<Lhs, Rhs, Side, Mode, Unrolling, Vectors>* /*selector*/, const A& a, B& b) {
  constexpr bool kOnLeft = Side == Eigen::OnTheLeft;
  constexpr Index kSize = at_most(A::MaxRowsAtCompileTime);
  constexpr Index kVectors = at_most(kOnLeft ? B::MaxColsAtCompileTime : B::MaxRowsAtCompileTime);
  const Stored<A> triangle(a);
  std::conditional_t<kIsInMemory<B>, B&, typename B::PlainObject> x(b);
  using Chosen =
      EngineFor<linear::is_large(kSize, kVectors, kSize / 2), std::decay_t<Stored<A>>, std::decay_t<decltype(x)>>;
  const linear::Triangle part{(Mode & Eigen::Lower) != 0, (Mode & Eigen::UnitDiag) != 0};
  if constexpr (kOnLeft)
    linear::solve<Chosen>(part, view(triangle), view(x));
  else
    linear::solve<Chosen>(part.transposed(), view(triangle).transposed(), view(x).transposed());
  if constexpr (!kIsInMemory<B>) b = x;
}

}  // namespace ebb::eigen
