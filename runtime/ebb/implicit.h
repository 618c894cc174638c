// The derivative of a root, from its residual alone.
//
// Let r(x0, p0) = r0, and let J be the Jacobian of r by x there, as a constant. The step x <- x - J^-1 (r(x, p) - r0)
// leaves the value x0 as it is, and each time it is taken, one more order of the derivatives of x by p becomes right.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/roots/inverse.h>
#include <ebb/detail/roots/sparse_lu.h>
#include <ebb/jacobian.h>
#include <ebb/parameters.h>
#include <ebb/sparse_matrix.h>

#include <cmath>

namespace ebb {
namespace detail {

/// The tool refuses to differentiate this.
[[gnu::const]] inline double beyond_order(double /*x*/) { return 0; }

/// Zero, with derivatives that are zero, and of which only the first `Orders` may be taken.
template <int Orders>
[[gnu::const]] double zero_up_to(double /*x*/) {
  return 0;
}

template <int Orders>
[[derivative_of(zero_up_to)]] auto zero_up_to_derivative(double x) {
  double slope = 0;
  if constexpr (Orders > 1)
    slope = zero_up_to<Orders - 1>(x);
  else
    slope = beyond_order(x);
  return with_pullback(0.0, [slope](double v) { return v * slope; });
}

template <class T>
struct ReadOnly {
  using Type = const T&;
};
template <class T>
struct ReadOnly<T*> {
  using Type = const T*;
};
template <class T, std::size_t N>
struct ReadOnly<T[N]> : ReadOnly<T*> {};

/// Up to this many unknowns, finding the Jacobian's pattern costs more than it saves.
inline constexpr std::size_t kMostDenseUnknowns = 100;

[[noreturn]] inline void refuse_sizes() {
  throw InvalidArgument("ebb::implicit: the residual and the root differ in size");
}

template <auto Residual, class T, class Root, class... Arguments>
[[no_derivative]] static SparseLu<T> factorise(const Root& root, typename ReadOnly<Arguments>::Type... arguments) {
  const std::size_t size = count_parameters(root);
  Pattern pattern(as_index(size));
  if constexpr (!std::is_trivially_copyable_v<Root>) {
    if (size > kMostDenseUnknowns) {
      // The next call is likely to have the same pattern.
      static thread_local SparseMatrix<T> sparse;
      fill_sparse<Residual, false>(sparse, ebb::wrt(root), arguments...);
      if (sparse.rows() != size) refuse_sizes();
      pattern.starts = sparse.row_starts();
      pattern.indices = sparse.column_indices();
      return Elimination<T>::factorise(pattern, sparse.values().data());
    }
  }
  Matrix<T> dense;
  matrix_by_value<Residual, false>(dense, ebb::wrt(root), arguments...);
  if (dense.rows() != size) refuse_sizes();
  for (std::size_t row = 0; row < size; ++row) {
    for (int column = 0; column < pattern.columns; ++column) pattern.indices.push_back(column);
    pattern.end_row();
  }
  return Elimination<T>::factorise(pattern, dense.data());
}

template <class Root>
using LinearSolver = std::function<Root(const Root&, bool)>;

/// The solver is only copied. If Ebb saw its type, it would take it that what the solver holds may be written.
template <class T, class Root>
[[no_derivative]] Inverse<T> invert_by(const void* given, const Root& root) {
  return Inverse<T>(
      [solve = *static_cast<const LinearSolver<Root>*>(given), zero = zero_like(root)](T* x, bool transposed) {
        Root right = zero;
        transport<Transport::Shift>(right, x);
        const Root solution(solve(std::as_const(right), transposed));
        if (count_parameters(solution) != count_parameters(right))
          throw InvalidArgument("ebb::implicit: the linear solver's result and the root differ in size");
        transport<Transport::Gather>(solution, x);
      });
}

// These are plain loops, so they serve any operator and any nesting.
template <class T>
void solve_with(const SparseLu<T>& factors, std::vector<T>& x) {
  factors.solve(x.data());
}

template <class T>
void solve_with(const Inverse<T>& inverse, std::vector<T>& x) {
  apply_inverse(inverse, false, x.data(), x.size());
}

/// A root need not have converged fully, so only one that Newton's method would move by much is refused.
template <class Solver, class T, class Root>
[[no_derivative]] void require_root(const Solver& solver, const Root& root, const std::vector<T>& residual) {
  constexpr T kLongestStep = T(0.1);
  T size = 1;
  for_each_parameter(root, [&](auto value) { size = std::max(size, static_cast<T>(std::fabs(value))); });
  std::vector<T> steps = residual;
  solve_with(solver, steps);
  for (const T step : steps)
    if (!(std::fabs(step) <= kLongestStep * size))
      throw DomainError("ebb::implicit: the residual is far from zero at the root; see that the solver has converged");
}

template <auto Residual>
using RootOf = Bare<ParameterOf<Residual, 0>>;

template <auto Residual, class... Arguments>
using RootElement = typename MatrixFor<Residual, Selected<const RootOf<Residual>>, const Arguments&...>::value_type;

template <auto Residual, int Orders, class Solver, class... Arguments>
static void take_steps(const Solver& solver, RootOf<Residual>& x, const Arguments&... arguments) {
  static_assert(Orders >= 1, "ebb: the order of the derivatives is at least one");
  using T = RootElement<Residual, Arguments...>;
  std::vector<T> change(count_parameters(x));
  for (int order = 0; order < Orders; ++order) {
    gather_exactly(call_any<Residual>(std::as_const(x), arguments...), change.data(), change.size());
    if (order == 0) require_root(solver, x, change);
    for (T& each : change) each = as_constant(each) - each + static_cast<T>(zero_up_to<Orders>(each));
    solve_with(solver, change);
    transport<Transport::Shift>(x, change.data());
  }
}

}  // namespace detail

/// Gives `root`, with the derivatives up to order `Orders` that follow from `Residual(root, arguments...)` being zero.
/// However the root was found, that is not differentiated.
template <auto Residual, int Orders = 2, class Root, class... Arguments>
static detail::RootOf<Residual> implicit([[no_derivative]] const Root& root, const Arguments&... arguments) {
  using Value = detail::RootOf<Residual>;
  using T = detail::RootElement<Residual, Arguments...>;
  Value x(root);
  if (!detail::is_differentiated()) return x;
  detail::take_steps<Residual, Orders>(detail::factorise<Residual, T, Value, Arguments...>(x, arguments...), x,
                                       arguments...);
  return x;
}

/// As implicit(), where `solve(b, transposed)` gives the inverse of the residual's Jacobian at the root, or that of its
/// transpose, times b. A copy of it is called after this has returned, so it must own what it uses.
template <auto Residual, int Orders = 2, class Root, class... Arguments>
static detail::RootOf<Residual> implicit_with(
    [[no_derivative]] const detail::LinearSolver<detail::RootOf<Residual>>& solve, [[no_derivative]] const Root& root,
    const Arguments&... arguments) {
  detail::RootOf<Residual> x(root);
  if (!detail::is_differentiated()) return x;
  detail::take_steps<Residual, Orders>(detail::invert_by<detail::RootElement<Residual, Arguments...>>(&solve, x), x,
                                       arguments...);
  return x;
}

}  // namespace ebb
