// Models of the zeta functions, and of the logarithm of the gamma function, whose derivatives they are.
#pragma once

#include <ebb/derivatives/detail/digamma.h>
#include <ebb/derivatives/models/elementary.h>

namespace ebb::models {

/// B(2k) / (2k)!, from k = 1, with the Bernoulli numbers B.
inline constexpr std::array<long double, 12> kBernoulliTerms{
    8.33333333333333333333e-2L,   -1.38888888888888888889e-3L,  3.30687830687830687831e-5L,
    -8.26719576719576719577e-7L,  2.08767569878680989792e-8L,   -5.28419013868749318485e-10L,
    1.33825365306846788328e-11L,  -3.38968029632258286683e-13L, 8.58606205627784456414e-15L,
    -2.17486869855806187304e-16L, 5.5090028283602295152e-18L,   -1.39544646858125233407e-19L};

/// From here on, zeta_tail is as exact as an 80-bit long double.
template <class T>
T start_of_zeta_tail(T s) {
  return 15 + std::fabs(s);
}

/// ζ(s, q) over its first term, by the Euler-Maclaurin formula.
template <class N>
N zeta_tail(const N& s, const N& q) {
  N sum = q / (s - 1) + Real<N>(0.5);
  N factor = s / q;
  N next = s + 1;
  for (const long double coefficient : kBernoulliTerms) {
    sum += factor * static_cast<Real<N>>(coefficient);
    factor *= next * (next + 1) / q / q;
    next += 2;
  }
  return sum;
}

/// ζ(s, q), for s > -1. `term(x)` is x^-s.
template <class N, class Term>
N hurwitz_zeta(const N& s, N q, const Term& term) {
  if (real(q) < -kMostTerms) return undefined<N>();
  N sum = 0;
  for (; real(q) < start_of_zeta_tail(real(s)); q += 1) {
    const N next = term(q);
    sum += next;
    if (real(s) > 2 && real(q) > 1 && is_negligible(next * real(q), sum)) return sum;
  }
  return sum + term(q) * zeta_tail(s, q);
}

struct HurwitzZeta {
  template <class N>
  static N formula(const N& s, const N& q) {
    return hurwitz_zeta(s, q, [&](const N& x) { return power(x, -s); });
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return axis == 0 ? differentiate(0, at, formula<Dual<N>>) : -at[0] * formula(at[0] + 1, at[1]);
  }
};

/// ψ⁽ⁿ⁾(x), for a whole n. For n = -1 it is log |Γ(x)|.
struct Polygamma {
  template <class T>
  static T value(T n, T x) {
    if (n < 0) return std::lgamma(x);
    if (n == 0) return derivatives::detail::digamma(x);
    const T sign = std::fmod(n, T(2)) == 0 ? 1 : -1;
    // The reflection formula's other side has the period 1.
    if (const T rest = x - std::round(x); x < -1) return sign * (value(n, 1 - x) - value(n, 1 - rest)) + value(n, rest);
    const auto term = [n](T base) {
      T product = 1 / base;
      for (long k = 1; k <= static_cast<long>(n); ++k) product *= static_cast<T>(k) / base;
      return product;
    };
    return -sign * hurwitz_zeta(n + 1, x, term);
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return axis == 0 ? undefined<N>() : call<Polygamma>(at[0] + 1, at[1]);
  }
};

template <class N>
N log_gamma(const N& x) {
  return call<Polygamma>(N(-1), x);
}

template <class N>
N digamma(const N& x) {
  return call<Polygamma>(N(0), x);
}

struct RiemannZeta {
  template <class N>
  static N formula(const N& s) {
    if (!(real(s) < Real<N>(-0.5))) return HurwitzZeta::formula(s, N(1));
    const N size = exp((s - 1) * std::log(2 * kPi<N>) + log_gamma(1 - s));
    return 2 * size * sin_pi(s / 2) * HurwitzZeta::formula(1 - s, N(1));
  }

  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 1>& at) {
    return differentiate(0, at, formula<Dual<N>>);
  }
};

}  // namespace ebb::models
