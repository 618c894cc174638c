// Every product of dense, triangular and self-adjoint matrices, and every triangular solve, as the two kernels of
// linear/products.h.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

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

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::addTo",
                  "Eigen::internal::generic_product_impl_base::addTo")]] void
add_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  add_scaled_product(selector, to, lhs, rhs, typename To::Scalar(1));
}

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::subTo",
                  "Eigen::internal::generic_product_impl_base::subTo")]] void
subtract_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  add_scaled_product(selector, to, lhs, rhs, typename To::Scalar(-1));
}

template <class Selector, class To, class Lhs, class Rhs, IfOperands<Lhs, Rhs> = true>
[[ebb::stands_for("Eigen::internal::generic_product_impl::evalTo",
                  "Eigen::internal::generic_product_impl_base::evalTo")]] void
assign_product(Selector* selector, To& to, const Lhs& lhs, const Rhs& rhs) {
  to.setZero();
  add_product(selector, to, lhs, rhs);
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
