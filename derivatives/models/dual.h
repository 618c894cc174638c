// Dual numbers, in which the derivatives of special functions are computed. They nest, one level for each order.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

namespace ebb::models {

template <class N>
struct Dual;

template <class N>
struct RealOf {
  using Type = N;
};
template <class N>
struct RealOf<Dual<N>> : RealOf<N> {};

/// The floating type that a number is made of.
template <class N>
using Real = typename RealOf<N>::Type;

template <class N>
inline constexpr bool kIsReal = std::is_floating_point_v<N>;
template <class N>
inline constexpr Real<N> kNaN = std::numeric_limits<Real<N>>::quiet_NaN();
template <class N>
inline constexpr Real<N> kInfinity = std::numeric_limits<Real<N>>::infinity();
template <class N>
inline constexpr Real<N> kEpsilon = std::numeric_limits<Real<N>>::epsilon();

template <class N>
struct Dual {
  N value;
  N tangent;

  Dual(Real<N> constant = 0) : value(constant), tangent(0) {}
  Dual(const N& at, const N& slope) : value(at), tangent(slope) {}

  friend Dual operator-(const Dual& a) { return {-a.value, -a.tangent}; }
  friend Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.tangent + b.tangent}; }
  friend Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.tangent - b.tangent}; }
  friend Dual operator*(const Dual& a, Real<N> b) { return {a.value * b, a.tangent * b}; }
  friend Dual operator*(Real<N> a, const Dual& b) { return b * a; }
  friend Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, a.tangent * b.value + a.value * b.tangent};
  }
  friend Dual operator/(const Dual& a, Real<N> b) { return {a.value / b, a.tangent / b}; }
  friend Dual operator/(const Dual& a, const Dual& b) {
    const N quotient = a.value / b.value;
    return {quotient, (a.tangent - quotient * b.tangent) / b.value};
  }
  Dual& operator+=(const Dual& other) { return *this = *this + other; }
  Dual& operator*=(const Dual& other) { return *this = *this * other; }
};

template <class N>
Real<N> real(const N& x) {
  if constexpr (kIsReal<N>)
    return x;
  else
    return real(x.value);
}

/// In every part. So a number that is zero here, but not nearby, is not.
template <class N>
bool is_zero(const N& x) {
  if constexpr (kIsReal<N>)
    return x == 0;
  else
    return is_zero(x.value) && is_zero(x.tangent);
}

/// In every part, so a series goes on until its derivatives have converged too. A NaN ends it.
template <class N>
bool is_negligible(const N& term, const N& sum) {
  if constexpr (kIsReal<N>)
    return !(std::fabs(term) > kEpsilon<N> / 4 * std::fabs(sum));
  else
    return is_negligible(term.value, sum.value) && is_negligible(term.tangent, sum.tangent);
}

/// A product in which a zero in the factor hides an infinity in `x`.
template <class N>
N scale(const N& factor, const N& x) {
  if constexpr (kIsReal<N>)
    return factor == 0 ? N(0) : factor * x;
  else
    return {scale(factor.value, x.value), scale(factor.tangent, x.value) + scale(factor.value, x.tangent)};
}

/// A number that has neither a value nor derivatives.
template <class N>
N undefined() {
  if constexpr (kIsReal<N>)
    return kNaN<N>;
  else
    return {undefined<decltype(N::value)>(), undefined<decltype(N::value)>()};
}

using std::cos;
using std::exp;
using std::log;
using std::log1p;
using std::sin;
using std::sqrt;

template <class N>
Dual<N> exp(const Dual<N>& x) {
  const N y = exp(x.value);
  return {y, scale(x.tangent, y)};
}

template <class N>
Dual<N> sqrt(const Dual<N>& x) {
  const N y = sqrt(x.value);
  return {y, scale(x.tangent, 1 / (2 * y))};
}

template <class N>
Dual<N> log(const Dual<N>& x) {
  return {log(x.value), x.tangent / x.value};
}

template <class N>
Dual<N> log1p(const Dual<N>& x) {
  return {log1p(x.value), x.tangent / (1 + x.value)};
}

template <class N>
Dual<N> cos(const Dual<N>& x);

template <class N>
Dual<N> sin(const Dual<N>& x) {
  return {sin(x.value), x.tangent * cos(x.value)};
}

template <class N>
Dual<N> cos(const Dual<N>& x) {
  return {cos(x.value), -x.tangent * sin(x.value)};
}

/// Enough for a series that takes a multiple of √a terms, for any parameter a that has a fractional part left.
inline constexpr long kMostTerms = 1L << 28;

/// `next(k, term)` gives term k from the one before it.
template <class N, class Next>
N sum_series(N term, const Next& next) {
  N sum = term;
  for (long k = 1; k < kMostTerms; ++k) {
    term = next(static_cast<Real<N>>(k), term);
    sum += term;
    if (is_negligible(term, sum)) return sum;
  }
  return undefined<N>();
}

template <class N>
struct Fraction {
  N numerator;
  N denominator;
};

/// 1 / (b₀ + a₁ / (b₁ + ...)), where `next(k)` gives aₖ and bₖ. It is summed as the differences of its convergents,
/// which are products, so no rounding error keeps their derivatives from dying away.
template <class N, class Next>
N continued_fraction(const N& first, const Next& next) {
  N ratio = 1 / first;
  return sum_series(ratio, [&](Real<N> k, const N& difference) {
    const Fraction<N> part = next(k);
    const N product = part.numerator * ratio;
    ratio = 1 / (part.denominator + product);
    return -product * ratio * difference;
  });
}

}  // namespace ebb::models
