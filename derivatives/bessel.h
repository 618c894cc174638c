// Derivatives of the Bessel functions, from their recurrences. None has a closed form in the order.
#pragma once

#include <ebb/rule.h>

#include <cmath>

#ifdef __cpp_lib_math_special_functions

namespace ebb::derivatives {
namespace detail {

/// The term ν f / x in f'(ν) = ν f(ν) / x ∓ f(ν + 1), which for ν = 0 is absent even at x = 0.
template <class T>
T order_term(T nu, T f, T x) {
  return nu == 0 ? T(0) : nu * f / x;
}

/// The derivative of a spherical Bessel function of order n, from its neighbours of orders n - 1 and n + 1.
template <class T>
T spherical_slope(unsigned n, T below, T above) {
  const T order = static_cast<T>(n);
  return (order * below - (order + 1) * above) / (2 * order + 1);
}

}  // namespace detail

// The order has a type of its own, because it is so often written as an integer. The standard library takes no negative
// order, so the recurrence that is regular at x = 0 serves only from order 1 up.

template <class Order, class T, IfFloating<T> = true>
[[derivative_of(std::cyl_bessel_j, std::cyl_bessel_jf, std::cyl_bessel_jl)]] auto cyl_bessel_j_derivative(
    [[no_derivative]] Order order, T x) {
  using Result = decltype(std::cyl_bessel_j(order, x));
  const auto nu = static_cast<Result>(order);
  const Result value = std::cyl_bessel_j(nu, x);
  const Result above = std::cyl_bessel_j(nu + 1, x);
  const Result slope =
      nu >= 1 ? (std::cyl_bessel_j(nu - 1, x) - above) / 2 : detail::order_term<Result>(nu, value, x) - above;
  return with_pullback(value, [slope](Result v) { return static_cast<T>(v * slope); });
}

template <class Order, class T, IfFloating<T> = true>
[[derivative_of(std::cyl_bessel_i, std::cyl_bessel_if, std::cyl_bessel_il)]] auto cyl_bessel_i_derivative(
    [[no_derivative]] Order order, T x) {
  using Result = decltype(std::cyl_bessel_i(order, x));
  const auto nu = static_cast<Result>(order);
  const Result value = std::cyl_bessel_i(nu, x);
  const Result above = std::cyl_bessel_i(nu + 1, x);
  const Result slope =
      nu >= 1 ? (std::cyl_bessel_i(nu - 1, x) + above) / 2 : detail::order_term<Result>(nu, value, x) + above;
  return with_pullback(value, [slope](Result v) { return static_cast<T>(v * slope); });
}

// K is even in its order.
template <class Order, class T, IfFloating<T> = true>
[[derivative_of(std::cyl_bessel_k, std::cyl_bessel_kf, std::cyl_bessel_kl)]] auto cyl_bessel_k_derivative(
    [[no_derivative]] Order order, T x) {
  using Result = decltype(std::cyl_bessel_k(order, x));
  const auto nu = static_cast<Result>(order);
  const Result value = std::cyl_bessel_k(nu, x);
  const Result above = std::cyl_bessel_k(nu + 1, x);
  const Result slope = -(std::cyl_bessel_k(std::fabs(nu - 1), x) + above) / 2;
  return with_pullback(value, [slope](Result v) { return static_cast<T>(v * slope); });
}

template <class Order, class T, IfFloating<T> = true>
[[derivative_of(std::cyl_neumann, std::cyl_neumannf, std::cyl_neumannl)]] auto cyl_neumann_derivative(
    [[no_derivative]] Order order, T x) {
  using Result = decltype(std::cyl_neumann(order, x));
  const auto nu = static_cast<Result>(order);
  const Result value = std::cyl_neumann(nu, x);
  const Result above = std::cyl_neumann(nu + 1, x);
  const Result slope = detail::order_term<Result>(nu, value, x) - above;
  return with_pullback(value, [slope](Result v) { return static_cast<T>(v * slope); });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::sph_bessel, std::sph_besself, std::sph_bessell)]] auto sph_bessel_derivative(unsigned n, T x) {
  const T below = n == 0 ? T(0) : std::sph_bessel(n - 1, x);
  const T slope = detail::spherical_slope(n, below, std::sph_bessel(n + 1, x));
  return with_pullback(std::sph_bessel(n, x), [slope](T v) { return v * slope; });
}

template <class T, IfFloating<T> = true>
[[derivative_of(std::sph_neumann, std::sph_neumannf, std::sph_neumannl)]] auto sph_neumann_derivative(unsigned n, T x) {
  const T below = n == 0 ? T(0) : std::sph_neumann(n - 1, x);
  const T slope = detail::spherical_slope(n, below, std::sph_neumann(n + 1, x));
  return with_pullback(std::sph_neumann(n, x), [slope](T v) { return v * slope; });
}

}  // namespace ebb::derivatives

#endif
