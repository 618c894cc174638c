// Eigen's SpecialFunctions module. Its array functions call these scalar ones. The tool includes this at the end of a
// file that uses the module.
#pragma once

#include <ebb/derivatives/models/bessel.h>

namespace ebb::models::eigen {

/// The Bessel functions of low whole orders, from the two that Eigen has.
template <Cylinder Kind, int Growth>
struct WholeOrders {
  template <class T>
  static T given(bool is_first, T x) {
    namespace numext = Eigen::numext;
    if constexpr (Kind == Cylinder::J) return is_first ? numext::bessel_j1(x) : numext::bessel_j0(x);
    if constexpr (Kind == Cylinder::Y) return is_first ? numext::bessel_y1(x) : numext::bessel_y0(x);
    if constexpr (Growth < 0) return is_first ? numext::bessel_i1e(x) : numext::bessel_i0e(x);
    if constexpr (Growth > 0) return is_first ? numext::bessel_k1e(x) : numext::bessel_k0e(x);
    if constexpr (Kind == Cylinder::I) return is_first ? numext::bessel_i1(x) : numext::bessel_i0(x);
    return is_first ? numext::bessel_k1(x) : numext::bessel_k0(x);
  }

  template <class T>
  static T value(T n, T x) {
    if (n < 2) return given(n == 1, x);
    // Near the origin, the recurrence would lose the two that vanish there.
    if (const T size = std::fabs(x); (Kind == Cylinder::J || Kind == Cylinder::I) && size < 2)
      return ascending_series(Kind == Cylinder::I ? 1 : -1, n, size) * std::exp(Growth * size) *
             (x < 0 ? cos_pi(n) : 1);
    const T last = 2 * (n - 1) / x * value(n - 1, x);
    const T before = value(n - 2, x);
    return Kind == Cylinder::K ? before + last : Kind == Cylinder::I ? before - last : last - before;
  }
};

template <Cylinder Kind, int Growth = 0, class T>
T bessel(T y, int order, T x) {
  return modelled<Bessel<Kind, WholeOrders<Kind, Growth>, Growth>>(y, order, x);
}

/// exp(-|x|) I(x), whose kink at zero is that of abs.
template <class T>
T damped_bessel(T y, int order, T x) {
  return x != 0 ? bessel<Cylinder::I, -1>(y, order, x) : std::exp(-std::fabs(x)) * bessel<Cylinder::I>(y, order, x);
}

#define EBB_EIGEN(name, ...) EBB_MODEL(Eigen::numext, name, ("Eigen::numext::" #name), __VA_ARGS__)

EBB_EIGEN(erf, (T x), std::erf(x))
EBB_EIGEN(erfc, (T x), std::erfc(x))
EBB_EIGEN(ndtri, (T p), modelled<Inverse<Normal, 0>>(y, p))

EBB_EIGEN(lgamma, (T x), std::lgamma(x))
EBB_EIGEN(digamma, (T x), modelled<Polygamma>(y, 0, x))
EBB_EIGEN(polygamma, (T n, T x), modelled<Polygamma>(y, n, x))
EBB_EIGEN(zeta, (T s, T q), modelled<HurwitzZeta>(y, s, q))

EBB_EIGEN(igamma, (T a, T x), modelled<IncompleteGamma>(y, a, x))
EBB_EIGEN(igammac, (T a, T x), -modelled<IncompleteGamma>(y, a, x))
EBB_EIGEN(igamma_der_a, (T a, T x), slope_of<IncompleteGamma, 0>(a, x))
EBB_EIGEN(gamma_sample_der_alpha, (T a, T x), -slope_of<IncompleteGamma, 0>(a, x) / slope_of<IncompleteGamma, 1>(a, x))
EBB_EIGEN(betainc, (T a, T b, T x), modelled<IncompleteBeta>(y, a, b, x))

EBB_EIGEN(bessel_j0, (T x), bessel<Cylinder::J>(y, 0, x))
EBB_EIGEN(bessel_j1, (T x), bessel<Cylinder::J>(y, 1, x))
EBB_EIGEN(bessel_y0, (T x), bessel<Cylinder::Y>(y, 0, x))
EBB_EIGEN(bessel_y1, (T x), bessel<Cylinder::Y>(y, 1, x))
EBB_EIGEN(bessel_i0, (T x), bessel<Cylinder::I>(y, 0, x))
EBB_EIGEN(bessel_i1, (T x), bessel<Cylinder::I>(y, 1, x))
EBB_EIGEN(bessel_k0, (T x), bessel<Cylinder::K>(y, 0, x))
EBB_EIGEN(bessel_k1, (T x), bessel<Cylinder::K>(y, 1, x))
EBB_EIGEN(bessel_i0e, (T x), damped_bessel(y, 0, x))
EBB_EIGEN(bessel_i1e, (T x), damped_bessel(y, 1, x))
EBB_EIGEN(bessel_k0e, (T x), bessel<Cylinder::K, 1>(y, 0, x))
EBB_EIGEN(bessel_k1e, (T x), bessel<Cylinder::K, 1>(y, 1, x))

#undef EBB_EIGEN

}  // namespace ebb::models::eigen
