// The derivative of a root, from its residual alone.
//
// Let r(x0, p0) = r0, and let J be the Jacobian of r by x there, as a constant. The step x <- x - J^-1 (r(x, p) - r0)
// leaves the value x0 as it is, and each time it is taken, one more order of the derivatives of x by p becomes right.
// It is plain code, so it serves both modes and any nesting.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/jacobian.h>
#include <ebb/parameters.h>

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

/// Of a square matrix, with partial pivoting.
template <class T>
struct LuFactors {
  explicit LuFactors(Matrix<T> matrix) : lu(std::move(matrix)), order(lu.rows()) {
    const std::size_t n = lu.rows();
    if (lu.columns() != n) throw InvalidArgument("ebb::implicit: the residual and the root differ in size");
    for (std::size_t i = 0; i < n; ++i) order[i] = i;
    for (std::size_t k = 0; k < n; ++k) {
      std::size_t pivot = k;
      for (std::size_t i = k + 1; i < n; ++i)
        if (std::fabs(lu(i, k)) > std::fabs(lu(pivot, k))) pivot = i;
      if (lu(pivot, k) == 0 || !std::isfinite(lu(pivot, k)))
        throw DomainError("ebb::implicit: the residual's Jacobian is singular or not finite at the root");
      if (pivot != k) std::swap_ranges(&lu(k, 0), &lu(k, 0) + n, &lu(pivot, 0));
      std::swap(order[k], order[pivot]);
      for (std::size_t i = k + 1; i < n; ++i) {
        const T factor = lu(i, k) /= lu(k, k);
        for (std::size_t j = k + 1; factor != 0 && j < n; ++j) lu(i, j) -= factor * lu(k, j);
      }
    }
  }

  std::vector<T> solve(const std::vector<T>& right) const {
    const std::size_t n = right.size();
    std::vector<T> x(n);
    for (std::size_t i = 0; i < n; ++i) {
      T sum = right[order[i]];
      for (std::size_t j = 0; j < i; ++j) sum -= lu(i, j) * x[j];
      x[i] = sum;
    }
    for (std::size_t i = n; i-- > 0;) {
      T sum = x[i];
      for (std::size_t j = i + 1; j < n; ++j) sum -= lu(i, j) * x[j];
      x[i] = sum / lu(i, i);
    }
    return x;
  }

  Matrix<T> lu;
  std::vector<std::size_t> order;
};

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

template <auto Residual, class T, class Root, class... Arguments>
[[no_derivative]] static LuFactors<T> factorise(const Root& root, typename ReadOnly<Arguments>::Type... arguments) {
  Matrix<T> matrix;
  matrix_by_value<Residual, false>(matrix, ebb::wrt(root), arguments...);
  return LuFactors<T>(std::move(matrix));
}

/// A root need not have converged fully, so only one that Newton's method would move by much is refused.
template <class T, class Root>
[[no_derivative]] void require_root(const LuFactors<T>& factors, const Root& root, const std::vector<T>& residual) {
  constexpr T kLongestStep = T(0.1);
  T size = 1;
  for_each_parameter(root, [&](auto value) { size = std::max(size, static_cast<T>(std::fabs(value))); });
  for (const T step : factors.solve(residual))
    if (!(std::fabs(step) <= kLongestStep * size))
      throw DomainError("ebb::implicit: the residual is far from zero at the root; see that the solver has converged");
}

}  // namespace detail

/// Gives `root`, with the derivatives up to order `Orders` that follow from `Residual(root, arguments...)` being zero.
/// However the root was found, that is not differentiated.
template <auto Residual, int Orders = 2, class Root, class... Arguments>
static detail::Bare<detail::ParameterOf<Residual, 0>> implicit([[no_derivative]] const Root& root,
                                                               const Arguments&... arguments) {
  static_assert(Orders >= 1, "ebb: the order of the derivatives is at least one");
  using Value = detail::Bare<detail::ParameterOf<Residual, 0>>;
  using T = typename detail::MatrixFor<Residual, detail::Selected<const Value>, const Arguments&...>::value_type;
  Value x(root);
  if (!detail::is_differentiated()) return x;
  const detail::LuFactors<T> factors = detail::factorise<Residual, T, Value, Arguments...>(x, arguments...);
  std::vector<T> change(factors.order.size());
  for (int order = 0; order < Orders; ++order) {
    detail::gather_exactly(detail::call_any<Residual>(std::as_const(x), arguments...), change.data(), change.size());
    if (order == 0) detail::require_root(factors, x, change);
    for (T& each : change) each = detail::as_constant(each) - each + static_cast<T>(detail::zero_up_to<Orders>(each));
    const std::vector<T> step = factors.solve(change);
    detail::transport<detail::Transport::Shift>(x, step.data());
  }
  return x;
}

}  // namespace ebb
