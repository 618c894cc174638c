// Models of elementary functions, and of special ones whose slopes are elementary.
#pragma once

#include <ebb/derivatives/detail/constants.h>
#include <ebb/derivatives/models/model.h>

namespace ebb::models {

template <class N>
inline constexpr Real<N> kPi = derivatives::detail::pi<Real<N>>;

struct Exponential {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& y, const Point<N, 1>& /*x*/) {
    return y;
  }
};

/// x^c logᵐ x. These are closed under differentiation, and have limits at x = 0.
struct PowerTimesLogarithms {
  template <class T>
  static T value(T x, T c, T m) {
    return x == 0 && c > 0 ? 0 : std::pow(x, c) * (m == 0 ? 1 : std::pow(std::log(x), m));
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 3>& at) {
    using Self = PowerTimesLogarithms;
    const auto& [x, c, m] = at;
    if (axis == 1) return call<Self>(x, c, m + 1);
    return scale(c, call<Self>(x, c - 1, m)) + scale(m, call<Self>(x, c - 1, m - 1));
  }
};

template <class N>
N power(const N& x, const N& c) {
  return real(x) > 0 ? exp(c * log(x)) : call<PowerTimesLogarithms>(x, c, N(0));
}

/// sin π(x + quarters / 2), which is exact at whole and half numbers.
struct SineOfHalfTurns {
  template <class T>
  static T value(T x, T quarters) {
    const T nearest = std::round(2 * x);
    const T angle = kPi<T> * (x - nearest / 2);
    const T quadrant = std::remainder(std::remainder(nearest, T(4)) + quarters, T(4));
    return std::fabs(quadrant) == 1 ? quadrant * std::cos(angle) : (quadrant == 0 ? 1 : -1) * std::sin(angle);
  }

  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 2>& at) {
    return kPi<N> * call<SineOfHalfTurns>(at[0], at[1] + 1);
  }
};

template <class N>
N sin_pi(const N& x) {
  return call<SineOfHalfTurns>(x, N(0));
}

template <class N>
N cos_pi(const N& x) {
  return call<SineOfHalfTurns>(x, N(1));
}

/// sin x / x, or sinh x / x.
template <bool IsHyperbolic>
struct Sinc {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& y, const Point<N, 1>& at) {
    const N& x = at[0];
    if (!(std::fabs(real(x)) < 1)) return ((IsHyperbolic ? (exp(x) + exp(-x)) / 2 : cos(x)) - y) / x;
    constexpr Real<N> kSign = IsHyperbolic ? 1 : -1;
    return sum_series(kSign * x / 3,
                      [&](auto k, const N& term) { return term * x * x * kSign / (2 * k * (2 * k + 3)); });
  }
};

/// log(1 + x) - x.
struct LogLessArgument {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 1>& at) {
    return -at[0] / (1 + at[0]);
  }
};

/// The standard normal distribution function.
struct Normal {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 1>& at) {
    return exp(-at[0] * at[0] / 2) / std::sqrt(2 * kPi<N>);
  }
};

/// Owen's T(h, a).
struct OwensT {
  template <class N>
  static N slope(std::size_t axis, const N& y, const Point<N, 2>& at) {
    const auto& [h, a] = at;
    if (axis == 1) return exp(-h * h * (1 + a * a) / 2) / (2 * kPi<N> * (1 + a * a));
    const N centred = extend<Normal>(std::erf(real(a * h) / std::sqrt(Real<N>(2))) / 2, Point<N, 1>{a * h});
    return -Normal::slope(0, y, {h}) * centred;
  }
};

/// Either branch of Lambert's W.
struct LambertW {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& y, const Point<N, 1>& /*x*/) {
    return exp(-y) / (1 + y);
  }
};

/// Ei(x). Its slope eˣ / x is taken in halves, since eˣ overflows before the quotient does.
struct ExponentialIntegral {
  template <class N>
  static N slope(std::size_t /*axis*/, const N& /*y*/, const Point<N, 1>& at) {
    const N root = exp(at[0] / 2);
    return root / at[0] * root;
  }
};

/// Eₙ(x), for a whole n.
template <class Library>
struct GeneralisedExponentialIntegral {
  template <class T>
  static T value(T n, T x) {
    if (n > 0) return x == 0 && n == 1 ? kInfinity<T> : Library::value(static_cast<unsigned>(n), x);
    return (std::exp(-x) - (n < 0 ? n * value(n + 1, x) : 0)) / x;
  }

  template <class N>
  static N slope(std::size_t axis, const N& /*y*/, const Point<N, 2>& at) {
    return axis == 0 ? undefined<N>() : -call<GeneralisedExponentialIntegral>(at[0] - 1, at[1]);
  }
};

}  // namespace ebb::models
