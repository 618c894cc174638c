// Models of the elliptic integrals and of Jacobi's functions.
//
// The textbook derivatives are 0 / 0 at k = 0, at ν = 0 and at ν = k². Carlson's symmetric forms are regular there, so
// the slopes in those parameters are taken of them.
#pragma once

#include <ebb/derivatives/models/elementary.h>

#include <algorithm>

namespace ebb::models {

/// Draws the arguments together by the duplication theorem, and gives what remains of R_F, or with four arguments of
/// R_J. `visit` sees their roots at each step. Their derivatives must draw together too, so the last steps are taken
/// even where the arguments are equal.
template <class N, std::size_t Count, class Visit>
N duplicate(Point<N, Count> x, const Visit& visit) {
  using T = Real<N>;
  if (real(x.back()) < 0) return undefined<N>();
  // The integral diverges, and duplication would never end.
  if ((real(x[0]) == 0) + (real(x[1]) == 0) + (real(x[2]) == 0) > 1) return kIsReal<N> ? kInfinity<N> : undefined<N>();
  T weight = 1;
  for (int left = 8; left > 0; weight /= 4) {
    const auto [low, high] = std::minmax({real(x[0]), real(x[1]), real(x[2]), real(x.back())});
    if (!(high > 2 * low)) --left;
    Point<N, Count> roots;
    for (std::size_t i = 0; i < Count; ++i) roots[i] = sqrt(x[i]);
    visit(weight, roots);
    const N lambda = roots[0] * (roots[1] + roots[2]) + roots[1] * roots[2];
    for (N& each : x) each = (each + lambda) / 4;
  }
  // The series about the mean, in which a fourth argument counts twice.
  constexpr bool kIsThird = Count == 4;
  const N mean = kIsThird ? (x[0] + x[1] + x[2] + 2 * x.back()) / 5 : (x[0] + x[1] + x[2]) / 3;
  N series = 1;
  for (std::size_t i = 0; i < Count; ++i) {
    const N d = 1 - x[i] / mean;
    series += d * d * (kIsThird ? T(3) / 28 + d / 18 : T(1) / 20 + d / 42) * (i == 3 ? 2 : 1);
  }
  return kIsThird ? weight * series / (mean * sqrt(mean)) : series / sqrt(mean);
}

struct CarlsonF {
  template <class N>
  static N formula(const N& x, const N& y, const N& z) {
    return duplicate(Point<N, 3>{x, y, z}, [](Real<N> /*weight*/, const Point<N, 3>& /*roots*/) {});
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 3>& at) {
    return differentiate(axis, at, formula<Dual<N>>);
  }
};

struct CarlsonJ {
  template <class N>
  static N formula(const N& x, const N& y, const N& z, const N& p) {
    N sum = 0;
    const N rest = duplicate(Point<N, 4>{x, y, z, p}, [&](Real<N> weight, const Point<N, 4>& roots) {
      const N d = (roots[3] + roots[0]) * (roots[3] + roots[1]) * (roots[3] + roots[2]);
      const N e = (roots[3] - roots[0]) * (roots[3] - roots[1]) * (roots[3] - roots[2]) / d;
      const auto next = [&](auto k, const N& term) { return term * e * ((1 - 2 * k) / (2 * k + 1)); };
      const bool is_small = std::fabs(real(e)) < Real<N>(0.25);
      sum += weight * (is_small ? sum_series(N(1), next) : CarlsonF::formula(N(1), 1 + e, 1 + e)) / d;
    });
    return 6 * sum + rest;
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 4>& at) {
    return differentiate(axis, at, formula<Dual<N>>);
  }
};

/// Legendre's F, E, D and Π.
enum class Legendre : unsigned char { F, E, D, Pi };

/// Of the modulus k and the characteristic ν, which only Π uses. With an amplitude φ after them it is incomplete.
template <Legendre Kind>
struct EllipticIntegral {
  /// The slope in k or ν, up to an angle in [-π/2, π/2] that is given by its sine and cosine.
  template <class N>
  static N principal_slope(std::size_t axis, const N& k, const N& nu, const N& sine, const N& cosine) {
    const N cube = sine * sine * sine / 3;
    const N delta = (1 - k * sine) * (1 + k * sine);
    if constexpr (Kind == Legendre::F) {
      return k * cube * CarlsonJ::formula(cosine * cosine, N(1), delta, delta);
    } else if constexpr (Kind == Legendre::E) {
      return -k * cube * CarlsonJ::formula(cosine * cosine, delta, N(1), N(1));
    } else {
      return differentiate(axis, Point<N, 4>{k, nu, sine, cosine}, formula<Dual<N>>);
    }
  }

  template <class N>
  static N formula(const N& k, const N& nu, const N& sine, const N& cosine) {
    const N delta = (1 - k * sine) * (1 + k * sine);
    const N third = sine * sine * sine / 3 * CarlsonJ::formula(cosine * cosine, delta, N(1), 1 - nu * sine * sine);
    return Kind == Legendre::D ? third : sine * CarlsonF::formula(cosine * cosine, delta, N(1)) + nu * third;
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return principal_slope(axis, at[0], at[1], N(1), N(0));
  }

  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 3>& at) {
    const auto& [k, nu, phi] = at;
    if (axis == 2) {
      const N sine = sin(phi);
      const N delta = sqrt((1 - k * sine) * (1 + k * sine));
      return Kind == Legendre::E ? delta : (Kind == Legendre::D ? sine * sine : 1 / (1 - nu * sine * sine)) / delta;
    }
    // Each half turn adds two complete integrals.
    const Real<N> half_turns = std::round(real(phi) / kPi<N>);
    const N rest = phi - half_turns * kPi<N>;
    const N principal = principal_slope(axis, k, nu, sin(rest), cos(rest));
    return half_turns == 0 ? principal : principal + 2 * half_turns * slope(axis, y, Point<N, 2>{k, nu});
  }
};

/// sn, cn or dn, by that `Index`, of k and u. They are summed at a fraction of u, which is then doubled. That is
/// rational in k², so no modulus is special.
template <std::size_t Index>
struct JacobiFunction {
  template <class N>
  static N formula(const N& k, const N& u) {
    using T = Real<N>;
    const T reach = 8 * std::fabs(real(u)) * std::max(T(1), std::fabs(real(k)));
    if (!std::isfinite(reach)) return undefined<N>();
    const int doublings = reach > 1 ? std::ilogb(reach) + 1 : 0;
    const N h = u * std::ldexp(T(1), -doublings);
    // The terms of the Taylor series follow from sn′ = cn dn, cn′ = -sn dn and dn′ = -k² sn cn.
    std::array<Point<N, 3>, 20> terms{{{0, 1, 1}}};
    Point<N, 3> f = terms[0];
    for (std::size_t n = 1; n < terms.size(); ++n) {
      const Point<N, 3> factors{h, -h, -k * k * h};
      for (std::size_t i = 0; i < 3; ++i) {
        for (std::size_t m = 0; m < n; ++m) terms[n][i] += terms[m][(i + 1) % 3] * terms[n - 1 - m][(i + 2) % 3];
        terms[n][i] *= factors[i] / static_cast<T>(n);
        f[i] += terms[n][i];
      }
    }
    for (int i = 0; i < doublings; ++i) {
      const auto [sn, cn, dn] = f;
      const N divisor = cn * cn + sn * sn * dn * dn;
      f = {2 * sn * cn * dn / divisor, (cn * cn - sn * sn * dn * dn) / divisor,
           (dn * dn - k * k * sn * sn * cn * cn) / divisor};
    }
    return f[Index];
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return differentiate(axis, at, formula<Dual<N>>);
  }
};

}  // namespace ebb::models
