// Models of the Bessel and Airy functions.
//
// The slope in x is a recurrence in the library's own values. That in the order has no closed form, so it is taken of
// series and integrals that are smooth in the order, whole numbers included. The integrands are analytic and decay
// doubly exponentially, so the trapezoidal rule converges geometrically.
#pragma once

#include <ebb/derivatives/models/gamma.h>

#include <utility>

namespace ebb::models {

enum class Cylinder : unsigned char { J, Y, I, K };

/// The power series of I, or for a `sign` of -1 that of J. ν ≥ 0.
template <class N>
N ascending_series(Real<N> sign, const N& nu, const N& x) {
  const N half = x / 2;
  const N first = call<GammaDensity>(nu + 1, half) * exp(half);
  return first * sum_series(N(1), [&](auto k, const N& term) { return term * half * half * sign / (k * (nu + k)); });
}

/// Whether the terms of J's series shrink from the first, so that they hardly cancel.
template <class T>
bool is_near_origin(T nu, T x) {
  return x * x <= 4 * (nu + 1);
}

/// K = ∫ exp(-x cosh t) cosh νt dt, from 0.
template <class N>
N bessel_k(const N& nu, const N& x) {
  using T = Real<N>;
  if (real(x) == 0) return kInfinity<N>;
  const T step = T(0.4) / std::sqrt(std::hypot(real(x), real(nu)) + 6);
  const T peak = std::asinh(std::fabs(real(nu)) / real(x));
  N sum = exp(-x);
  for (long k = 1; k < kMostTerms; ++k) {
    const T t = static_cast<T>(k) * step;
    const N decay = x * std::cosh(t);
    const N term = exp(nu * t - decay) + exp(-nu * t - decay);
    sum += term;
    if (!(t <= peak) && is_negligible(term, sum)) return sum * (step / 2);
  }
  return undefined<N>();
}

template <class N>
struct Hankel {
  N j;
  N y;
};

/// J + iY = 2 / (πi) exp(-iνπ / 2) K(-ix), for an order up to 2. On the path t = s + i gd s, with the Gudermannian,
/// cosh t = 1 + i sinh s tanh s, so K's integrand does not oscillate.
template <class N>
Hankel<N> hankel_of_low_order(const N& nu, const N& x) {
  using T = Real<N>;
  const T step = T(0.4) / std::sqrt(real(x) + 16);
  N re = 1;
  N im = 1;
  for (long k = 1;; ++k) {
    const T s = static_cast<T>(k) * step;
    const T sinh = std::sinh(s);
    const T sech = 1 / std::cosh(s);
    const N decay = x * (sinh * sech * sinh);
    if (!(real(decay) < 55 + 2 * s)) break;
    const N rising = exp(nu * s - decay);
    const N falling = exp(-nu * s - decay);
    const N angle = nu * std::atan(sinh);
    const N even = (rising + falling) * cos(angle);
    const N odd = (rising - falling) * sin(angle);
    re += even - odd * sech;
    im += odd + even * sech;
  }
  const N cosine = cos(x) * cos_pi(nu / 2) + sin(x) * sin_pi(nu / 2);
  const N sine = sin(x) * cos_pi(nu / 2) - cos(x) * sin_pi(nu / 2);
  return {(im * cosine + re * sine) * (step / kPi<N>), (im * sine - re * cosine) * (step / kPi<N>)};
}

/// For ν ≥ 0.
template <class N>
Hankel<N> hankel(const N& nu, const N& x) {
  using T = Real<N>;
  if (real(x) == 0) return {ascending_series(-1, nu, x), -kInfinity<N>};
  if (!(real(nu) < kMostTerms)) return {undefined<N>(), undefined<N>()};
  const auto steps = static_cast<long>(real(nu));
  const N lowest = nu - static_cast<T>(steps);
  Hankel<N> low = hankel_of_low_order(lowest, x);
  Hankel<N> high = steps > 0 ? hankel_of_low_order(lowest + 1, x) : low;
  for (long k = 1; k <= steps; ++k) {
    const N factor = 2 * (lowest + static_cast<T>(k)) / x;
    low = std::exchange(high, {factor * high.j - low.j, factor * high.y - low.y});
  }
  if (is_near_origin(real(nu), real(x))) return {ascending_series(-1, nu, x), low.y};
  if (real(x) >= real(nu)) return low;
  // The recurrence loses J once the order exceeds x. It follows from J(ν + 1) / J(ν) and the Wronskian.
  if (!std::isfinite(real(high.y))) return {0, low.y};
  const N ratio = continued_fraction(2 * (nu + 1) / x, [&](T k) { return Fraction<N>{-1, 2 * (nu + (k + 1)) / x}; });
  return {2 / (kPi<N> * x) / (ratio * low.y - high.y), low.y};
}

/// Of ν and x. `Library::value` need not take a negative order. It gives the function times exp(Growth |x|).
template <Cylinder Kind, class Library, int Growth = 0>
struct Bessel {
  template <class N>
  static N formula(const N& nu, const N& x) {
    if (!(real(x) >= 0) || std::isinf(real(x))) return undefined<N>();
    if constexpr (Kind == Cylinder::K) {
      return bessel_k(nu, x);
    } else if constexpr (Kind == Cylinder::I) {
      if (real(nu) >= 0) return ascending_series(1, nu, x);
      return ascending_series(1, -nu, x) - scale(sin_pi(nu), bessel_k(nu, x)) * (2 / kPi<N>);
    } else {
      constexpr bool kIsJ = Kind == Cylinder::J;
      if (kIsJ && real(nu) >= 0 && is_near_origin(real(nu), real(x))) return ascending_series(-1, nu, x);
      const Hankel<N> h = hankel(real(nu) >= 0 ? nu : -nu, x);
      if (real(nu) >= 0) return kIsJ ? h.j : h.y;
      return scale(cos_pi(nu), kIsJ ? h.j : h.y) + scale(sin_pi(nu), kIsJ ? h.y : -h.j);
    }
  }

  template <class T>
  static T value(T nu, T x) {
    if (nu >= 0 || Kind == Cylinder::K) return Library::value(std::fabs(nu), x);
    if (nu != std::round(nu)) return formula(nu, x);
    return (Kind == Cylinder::I ? 1 : cos_pi(nu)) * Library::value(-nu, x);
  }

  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 2>& at) {
    const auto& [nu, x] = at;
    if (axis == 0) return Growth == 0 && (real(x) > 0 || real(nu) > 0) ? order_slope(at) : undefined<N>();
    const N below = call<Bessel>(nu - 1, x) * (Kind == Cylinder::K ? -1 : 1);
    const N above = call<Bessel>(nu + 1, x) * (Kind == Cylinder::I ? 1 : -1);
    return (below + above) / 2 + scale(N(real(x) < 0 ? -Growth : Growth), y);
  }

  template <class N>
  static N order_slope(const Point<N, 2>& at) {
    const bool is_pole = real(at[1]) == 0 && (Kind == Cylinder::Y || Kind == Cylinder::K);
    return is_pole ? undefined<N>() : differentiate(0, at, formula<Dual<N>>);
  }
};

/// Either kind, of a whole n and x.
template <class Library>
struct SphericalBessel {
  template <class T>
  static T value(T n, T x) {
    return Library::value(static_cast<unsigned>(n), x);
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    const auto& [order, x] = at;
    const Real<N> n = real(order);
    if (axis == 0) return undefined<N>();
    const N below = n == 0 ? N(0) : n * call<SphericalBessel>(order - 1, x);
    return (below - (n + 1) * call<SphericalBessel>(order + 1, x)) / (2 * n + 1);
  }
};

/// A solution of Airy's equation y″ = x y, or for an `Order` of 1 its derivative. `Library::value(order, x)` gives
/// both.
template <class Library, int Order>
struct Airy {
  template <class T>
  static T value(T x) {
    return Library::value(Order, x);
  }

  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 1>& at) {
    return call<Airy<Library, 1 - Order>>(at[0]) * (Order == 0 ? N(1) : at[0]);
  }
};

}  // namespace ebb::models
