// Products and triangular solves: loops where they are small, and otherwise rules whose derivatives are products and
// solves, run by the same engine. Each rule also has its loops as a stand-in, for the derivatives that no rule serves.
#pragma once

#include <ebb/derivatives/linear/blocks.h>
#include <ebb/derivatives/linear/operand.h>

namespace ebb::linear {

/// Whether an engine repays the cost of calling it, and of keeping its operands.
constexpr bool is_large(Index rows, Index cols, Index depth) {
  return rows >= 4 && cols >= 4 && depth >= 4 && rows * cols * depth >= 2000;
}

template <class Engine, class T>
void large_product(T alpha, const T* a, Shape sa, const T* b, Shape sb, T* c, Shape sc) {
  Engine::multiply(alpha, {a, sa}, {b, sb}, View(c, sc));
}

template <class T>
[[ebb::stands_for("ebb::linear::large_product")]] void large_product_in_loops(T alpha, const T* a, Shape sa, const T* b,
                                                                              Shape sb, T* c, Shape sc) {
  multiply_in_loops(alpha, View(a, sa), View(b, sb), View(c, sc));
}

// forward:  c += alpha a b
// tangent:  dc += alpha (da b + a db) + dalpha a b
// reverse:  da += alpha dc b^T;  db += alpha a^T dc;  dalpha = <dc, a b>
template <class Engine, class T>
[[derivative_of(large_product)]] auto large_product_derivative(T alpha, const T* a, Shape sa, const T* b, Shape sb,
                                                               T* c, Shape sc) {
  const auto x = Operand<T>::read(a, sa);
  const auto y = Operand<T>::read(b, sb);
  const auto z = Operand<T>::updated(c, sc);
  large_product<Engine>(alpha, a, sa, b, sb, c, sc);
  const auto differential = [=](T dalpha) {
    if (x.is_active()) Engine::multiply(alpha, x.derivatives(), y.values(), z.derivatives());
    if (y.is_active()) Engine::multiply(alpha, x.values(), y.derivatives(), z.derivatives());
    if (dalpha != 0) Engine::multiply(dalpha, x.values(), y.values(), z.derivatives());
  };
  return with_derivatives(differential, [=](Wanted wanted) {
    const View<const T> dc = z.derivatives();
    if (x.is_active()) Engine::multiply(alpha, dc, y.values().transposed(), x.derivatives());
    if (y.is_active()) Engine::multiply(alpha, x.values().transposed(), dc, y.derivatives());
    T dalpha = 0;
    if (!wanted[0]) return dalpha;
    auto product = Dense<T>::zeros(dc);
    Engine::multiply(T(1), x.values(), y.values(), product.view());
    for_each_element(dc, [&](Index i, Index j) { dalpha += dc(i, j) * product.view()(i, j); });
    return dalpha;
  });
}

template <class Engine, class T>
void large_solve(Triangle part, const T* a, Shape sa, T* b, Shape sb) {
  Blocks<Engine, T>::solve(part, {a, sa}, {b, sb});
}

template <class T>
[[ebb::stands_for("ebb::linear::large_solve")]] void large_solve_in_loops(Triangle part, const T* a, Shape sa, T* b,
                                                                          Shape sb) {
  solve_in_loops(part, View(a, sa), View(b, sb));
}

template <class Engine, class T>
[[derivative_of(large_solve)]] auto large_solve_derivative(Triangle part, const T* a, Shape sa, T* b, Shape sb) {
  using Kernels = Blocks<Engine, T>;
  const auto triangle = Operand<T>::read(a, sa);
  auto x = Operand<T>::updated(b, sb);
  large_solve<Engine>(part, a, sa, b, sb);
  x.keep();
  const auto differential = [=] {
    if (!triangle.is_active()) return Kernels::solve(part, triangle.values(), x.derivatives());
    Kernels::push_solve(part, triangle.values(), x.values(), triangle.derivatives(), x.derivatives());
  };
  return with_derivatives(differential, [=] {
    if (!triangle.is_active())
      return Kernels::solve(part.transposed(), triangle.values().transposed(), x.derivatives());
    Kernels::pull_solve(part, triangle.values(), x.values(), triangle.derivatives(), x.derivatives());
  });
}

/// c += alpha a b. With `Loops` for the engine, the matrices may have any strides and any types of element.
template <class Engine, class A, class B, class C>
void multiply(C alpha, const View<A>& a, const View<B>& b, const View<C>& c) {
  if constexpr (!std::is_same_v<Engine, Loops>)
    if (is_large(c.rows, c.cols, a.cols)) return large_product<Engine, C>(alpha, a.data, a, b.data, b, c.data, c);
  multiply_in_loops(alpha, a, b, c);
}

/// b = a^-1 b, likewise.
template <class Engine, class A, class B>
void solve(Triangle part, const View<A>& a, const View<B>& b) {
  if constexpr (!std::is_same_v<Engine, Loops>)
    if (is_large(b.rows, b.cols, a.cols / 2)) return large_solve<Engine, B>(part, a.data, a, b.data, b);
  solve_in_loops(part, a, b);
}

}  // namespace ebb::linear
