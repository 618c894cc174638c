// Models of the incomplete gamma and beta functions, and of the distributions that are made of them. A distribution
// function's model never reads its value, so it also serves the complement, with a change of sign.
#pragma once

#include <ebb/derivatives/models/stand_in.h>
#include <ebb/derivatives/models/zeta.h>

namespace ebb::models {

/// x^(a - 1) e⁻ˣ / Γ(a).
struct GammaDensity {
  template <class T>
  static T value(T a, T x) {
    if (x == 0) return at_zero(a, x);
    if (std::isinf(x)) return 0;
    if (a < 20) return std::exp((a - 1) * std::log(x) - x - std::lgamma(a));
    // Those terms would cancel, so Stirling's formula is taken out of them.
    const T w = 1 / a / a;
    const T tail = T(1) / 1260 - w * (T(1) / 1680 - w * (T(1) / 1188 - w * (T(691) / 360360)));
    const T remainder = (T(1) / 12 - w * (T(1) / 360 - w * tail)) / a;
    const T logarithm = x < a / 2 ? std::log(x / a) : std::log1p((x - a) / a);
    return std::exp((a - 1) * logarithm - (x - a) - remainder) / std::sqrt(2 * kPi<T> * a);
  }

  template <class N>
  static N at_zero(const N& a, const N& x) {
    return power(x, a - 1) * exp(-x - log_gamma(a));
  }

  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 2>& at) {
    const auto& [a, x] = at;
    if (real(x) == 0) return differentiate(axis, at, at_zero<Dual<N>>);
    return scale(y, axis == 0 ? log(x) - digamma(a) : (a - 1) / x - 1);
  }
};

/// The regularised P(a, x).
struct IncompleteGamma {
  /// P(a + 1, x) - P(a, x).
  template <class N>
  static N step(const N& a, const N& x) {
    return -call<GammaDensity>(a + 1, x);
  }

  /// P or P - 1, whichever is the smaller, and so keeps its digits.
  template <class N>
  static N tail(const N& a, const N& x) {
    if (std::isinf(real(x))) return 0;
    if (real(x) < real(a) + 1)
      return -step(a, x) * sum_series(N(1), [&](auto k, const N& term) { return term * x / (a + k); });
    const auto part = [&](auto k) { return Fraction<N>{k * (a - k), x - a + (2 * k + 1)}; };
    return a * step(a, x) * continued_fraction(x - a + 1, part);
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return axis == 0 ? differentiate(0, at, tail<Dual<N>>) : call<GammaDensity>(at[0], at[1]);
  }
};

/// x^(a - 1) (1 - x)^(b - 1) / B(a, b).
struct BetaDensity {
  template <class T>
  static T value(T a, T b, T x) {
    if (x == 0 || x == 1 || a + b < 100) return formula(a, b, x);
    // The logarithms would cancel.
    const T sum = a + b;
    return GammaDensity::value(a, sum * x) / GammaDensity::value(sum, sum) * GammaDensity::value(b, sum * (1 - x)) *
           sum;
  }

  template <class N>
  static N formula(const N& a, const N& b, const N& x) {
    return scale(exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b)), power(x, a - 1) * power(1 - x, b - 1));
  }

  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 3>& at) {
    const auto& [a, b, x] = at;
    if (real(x) == 0 || real(x) == 1 || real(a) == 0 || real(b) == 0) return differentiate(axis, at, formula<Dual<N>>);
    if (axis == 2) return y * ((a - 1) / x - (b - 1) / (1 - x));
    return y * ((axis == 0 ? log(x) : log1p(-x)) + digamma(a + b) - digamma(at[axis]));
  }
};

/// The regularised Iₓ(a, b).
struct IncompleteBeta {
  /// xᵃ (1 - x)ᵇ / (a b B(a, b)).
  template <class N>
  static N weight(const N& a, const N& b, const N& x) {
    return call<BetaDensity>(a + 1, b + 1, x) / (a + b) / (a + b + 1);
  }

  /// Iₓ(a + 1, b) - Iₓ(a, b).
  template <class N>
  static N step(const N& a, const N& b, const N& x) {
    return -b * weight(a, b, x);
  }

  template <class T>
  static bool converges_quickly(T a, T b, T x) {
    return x < (a + 1) / (a + b + 2);
  }

  /// Iₓ(a, b) over its first term.
  template <class N>
  static N fraction(const N& a, const N& b, const N& x) {
    return continued_fraction(N(1), [&](Real<N> k) {
      const Real<N> m = std::floor(k / 2);
      const N factor = 2 * m == k ? m * (b - m) : -(a + m) * (a + b + m);
      return Fraction<N>{(k == 1 ? -(a + b) : factor / (a + (k - 1))) * x / (a + k), N(1)};
    });
  }

  /// I or I - 1, whichever keeps its digits.
  template <class N>
  static N tail(const N& a, const N& b, const N& x) {
    const bool is_lower = converges_quickly(real(a), real(b), real(x));
    return weight(a, b, x) * (is_lower ? b * fraction(a, b, x) : -a * fraction(b, a, 1 - x));
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 3>& at) {
    return axis < 2 ? differentiate(axis, at, tail<Dual<N>>) : call<BetaDensity>(at[0], at[1], at[2]);
  }
};

/// The distribution function of Student's t, of the degrees of freedom and x. It is an incomplete beta function of x²,
/// whose root is taken by hand here, so that it is smooth at zero.
struct StudentsT {
  template <class N>
  static N density(const N& freedom, const N& x) {
    const N half = freedom / 2;
    const N raised = half + Real<N>(0.5);
    const N peak = call<GammaDensity>(half, half) / call<GammaDensity>(raised, half) / std::sqrt(2 * kPi<N>);
    return peak * exp(-raised * log1p(x * x / freedom));
  }

  /// Up to a constant.
  template <class N>
  static N formula(const N& freedom, const N& x) {
    const N half = Real<N>(0.5);
    const N share = x * x / (freedom + x * x);
    return x * density(freedom, x) *
           (IncompleteBeta::converges_quickly(real(half), real(freedom) / 2, real(share))
                ? IncompleteBeta::fraction(half, freedom / 2, share)
                : -IncompleteBeta::fraction(freedom / 2, half, freedom / (freedom + x * x)) / freedom);
  }

  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 2>& at) {
    const auto& [freedom, x] = at;
    if (std::isinf(real(x))) return 0;
    if (real(freedom) > 1 / kEpsilon<N>) return axis == 0 ? N(0) : Normal::slope(0, y, {x});
    return axis == 0 ? differentiate(0, at, formula<Dual<N>>) : density(freedom, x);
  }
};

/// Σ e⁻ᵐ mʲ / j! F(a + j, ...), of m and then the arguments of F, which is an incomplete gamma or beta function.
template <class Central>
struct Noncentral {
  template <class N, std::size_t Count>
  static N slope(std::size_t axis, const N& y, const Point<N, Count>& at) {
    using T = Real<N>;
    N sum = 0;
    const auto adds_nothing = [&](T j) {
      Point<N, Count - 1> shifted;
      for (std::size_t i = 1; i < Count; ++i) shifted[i - 1] = at[i];
      shifted[0] += j;
      const auto step = [](const auto&... x) { return Central::step(x...); };
      const N weight = call<GammaDensity>(N(j + 1), at[0]);
      const N term = scale(weight, axis == 0 ? std::apply(step, shifted) : Central::slope(axis - 1, y, shifted));
      sum += term;
      return !(real(weight) > kEpsilon<N>) && is_negligible(term, sum) && j >= kHighestOrder;
    };
    if (!(real(at[0]) < kMostTerms)) return undefined<N>();
    const auto mode = static_cast<long>(real(at[0]));
    for (long j = mode; !adds_nothing(static_cast<T>(j));) ++j;
    for (long j = mode - 1; j >= 0 && !adds_nothing(static_cast<T>(j));) --j;
    return sum;
  }
};

// ---- Formulas that Ebb differentiates, for a function whose value is y ----

template <class T>
T log_beta(T a, T b) {
  return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
}

/// Only the logarithm's derivatives count, so a product of gamma functions needs none of their values.
template <class T>
T from_logarithm(T y, T logarithm) {
  return modelled<Exponential>(y, revalued(T(0), logarithm));
}

/// The complete function times the regularised one, or for a `sign` of -1 times its complement.
template <class Regularised, class T, class... Ts>
T unregularised(T y, int sign, T log_of_complete, Ts... x) {
  const T complete = static_cast<T>(sign) * std::exp(log_of_complete);
  return complete * modelled<Regularised>(y / complete, x...);
}

}  // namespace ebb::models
