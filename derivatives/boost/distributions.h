// Boost.Math's distributions. Most are formulas in the special functions, and are differentiated as they are written.
// Those that take a short cut, sum a series or search for a root have formulas here. Any other is refused. The tool
// includes this at the end of a file that uses a distribution.
#pragma once

#include <ebb/derivatives/boost/special_functions.h>

#include <boost/math/distributions/complement.hpp>
#include <boost/math/distributions/fwd.hpp>

namespace ebb::models::boost_math {

using namespace ::boost::math;

template <template <class, class> class Family, class D>
inline constexpr bool kIs = false;
template <template <class, class> class Family, class T, class Policy>
inline constexpr bool kIs<Family, Family<T, Policy>> = std::is_floating_point_v<T>;

template <class D, template <class, class> class... Families>
inline constexpr bool kIsOneOf = (kIs<Families, D> || ...);

/// Its quantile is a closed form, but for a short cut at a probability of 0 or 1.
template <class D>
inline constexpr bool kSkipsEnds = kIsOneOf<D, arcsine_distribution, exponential_distribution, lognormal_distribution,
                                            pareto_distribution, rayleigh_distribution, uniform_distribution>;

/// Its quantile is found by a search, or has a short cut between the ends.
template <class D>
inline constexpr bool kIsInverted =
    kIsOneOf<D, beta_distribution, cauchy_distribution, hyperexponential_distribution, inverse_gaussian_distribution,
             non_central_beta_distribution, non_central_chi_squared_distribution, skew_normal_distribution,
             students_t_distribution, triangular_distribution>;

/// Its quantile is found by a search, and is then rounded as the policy says.
template <class D>
inline constexpr bool kIsCounted =
    kIsOneOf<D, binomial_distribution, negative_binomial_distribution, poisson_distribution>;

template <class D>
inline constexpr bool kIsKnown =
    kSkipsEnds<D> || kIsInverted<D> || kIsCounted<D> ||
    kIsOneOf<D, bernoulli_distribution, chi_squared_distribution, extreme_value_distribution, fisher_f_distribution,
             gamma_distribution, geometric_distribution, hypergeometric_distribution, inverse_chi_squared_distribution,
             inverse_gamma_distribution, laplace_distribution, logistic_distribution, non_central_f_distribution,
             normal_distribution, weibull_distribution>;

template <class D>
using IfKnown = std::enable_if_t<kIsKnown<D>, typename D::value_type>;

// ---- Densities, whose value at x is y ----

template <class T, class P>
T density(const beta_distribution<T, P>& d, T x, T y) {
  return modelled<BetaDensity>(y, d.alpha(), d.beta(), x);
}

template <class T, class P>
T density(const binomial_distribution<T, P>& d, T k, T y) {
  const T n = d.trials();
  return modelled<BetaDensity>(y * (n + 1), k + 1, n - k + 1, d.success_fraction()) / (n + 1);
}

template <class T, class P>
T density(const chi_squared_distribution<T, P>& d, T x, T y) {
  return modelled<GammaDensity>(2 * y, d.degrees_of_freedom() / 2, x / 2) / 2;
}

template <class T, class P>
T density(const fisher_f_distribution<T, P>& d, T x, T y) {
  const T m = d.degrees_of_freedom1();
  const T n = d.degrees_of_freedom2();
  const T stretch = m / (n + m * x) * n / (n + m * x);
  // Of two shares that add up to 1, the smaller has the digits.
  return stretch * (m * x <= n ? modelled<BetaDensity>(y / stretch, m / 2, n / 2, m * x / (n + m * x))
                               : modelled<BetaDensity>(y / stretch, n / 2, m / 2, n / (n + m * x)));
}

template <class T, class P>
T density(const gamma_distribution<T, P>& d, T x, T y) {
  return modelled<GammaDensity>(y * d.scale(), d.shape(), x / d.scale()) / d.scale();
}

template <class T, class P>
T density(const geometric_distribution<T, P>& d, T k, T /*y*/) {
  return d.success_fraction() * std::pow(1 - d.success_fraction(), k);
}

template <class T, class P>
T density(const non_central_beta_distribution<T, P>& d, T x, T /*y*/) {
  return slope_of<Noncentral<IncompleteBeta>, 3>(d.non_centrality() / 2, d.alpha(), d.beta(), x);
}

template <class T, class P>
T density(const non_central_chi_squared_distribution<T, P>& d, T x, T /*y*/) {
  return slope_of<Noncentral<IncompleteGamma>, 2>(d.non_centrality() / 2, d.degrees_of_freedom() / 2, x / 2) / 2;
}

template <class T, class P>
T density(const poisson_distribution<T, P>& d, T k, T y) {
  return modelled<GammaDensity>(y, k + 1, d.mean());
}

template <class T, class P>
T density(const weibull_distribution<T, P>& d, T x, T /*y*/) {
  const T z = x / d.scale();
  const T rise = modelled<PowerTimesLogarithms>(std::pow(z, d.shape() - 1), z, d.shape() - 1, 0);
  return d.shape() / d.scale() * rise * std::exp(-std::pow(z, d.shape()));
}

// ---- Distribution functions, up to a constant ----

template <class T, class P>
T probability(const arcsine_distribution<T, P>& d, T x) {
  return std::asin((2 * x - d.x_min() - d.x_max()) / (d.x_max() - d.x_min())) / kPi<T>;
}

template <class T, class P>
T probability(const beta_distribution<T, P>& d, T x) {
  return modelled<IncompleteBeta>(T(0), d.alpha(), d.beta(), x);
}

template <class T, class P>
T probability(const binomial_distribution<T, P>& d, T k) {
  return -modelled<IncompleteBeta>(T(0), k + 1, d.trials() - k, d.success_fraction());
}

template <class T, class P>
T probability(const cauchy_distribution<T, P>& d, T x) {
  return std::atan((x - d.location()) / d.scale()) / kPi<T>;
}

template <class T, class P>
T probability(const geometric_distribution<T, P>& d, T k) {
  return -std::pow(1 - d.success_fraction(), k + 1);
}

template <class T, class P>
T probability(const non_central_beta_distribution<T, P>& d, T x) {
  return modelled<Noncentral<IncompleteBeta>>(T(0), d.non_centrality() / 2, d.alpha(), d.beta(), x);
}

template <class T, class P>
T probability(const non_central_chi_squared_distribution<T, P>& d, T x) {
  return modelled<Noncentral<IncompleteGamma>>(T(0), d.non_centrality() / 2, d.degrees_of_freedom() / 2, x / 2);
}

template <class T, class P>
T probability(const non_central_f_distribution<T, P>& d, T x) {
  const T m = d.degrees_of_freedom1();
  const T n = d.degrees_of_freedom2();
  return modelled<Noncentral<IncompleteBeta>>(T(0), d.non_centrality() / 2, m / 2, n / 2, m * x / (n + m * x));
}

template <class T, class P>
T probability(const poisson_distribution<T, P>& d, T k) {
  return -modelled<IncompleteGamma>(T(0), k + 1, d.mean());
}

template <class T, class P>
T probability(const students_t_distribution<T, P>& d, T x) {
  return modelled<StudentsT>(T(0), d.degrees_of_freedom(), x);
}

// ---- Quantiles, whose value at the probability p is x ----

/// Newton's steps from the root leave its value alone. Three of them make seven orders of derivatives right.
template <class D, class T>
T root(const D& d, T p, T x) {
  for (int step = 0; step < 3; ++step) x = revalued(x, x - revalued(T(0), cdf(d, x) - p) / pdf(d, x));
  return x;
}

template <class T, class P>
T root(const arcsine_distribution<T, P>& d, T p, T /*x*/) {
  return d.x_min() + (d.x_max() - d.x_min()) * (1 - std::cos(kPi<T> * p)) / 2;
}

template <class T, class P>
T root(const pareto_distribution<T, P>& d, T p, T /*x*/) {
  return d.scale() * std::pow(1 - p, -1 / d.shape());
}

template <class T, class P>
T root(const triangular_distribution<T, P>& d, T p, T x) {
  const bool is_left = x <= d.mode() && d.lower() < d.mode();
  const T end = is_left ? d.lower() : d.upper();
  // At the end itself the root's slope is infinite, and belongs to p alone.
  const T square = x == end ? (is_left ? p : -p) : (is_left ? p : p - 1) * (d.upper() - d.lower()) * (d.mode() - end);
  return end + (is_left ? 1 : -1) * std::sqrt(revalued((x - end) * (x - end), square));
}

template <class T, class P>
T root(const beta_distribution<T, P>& d, T p, T x) {
  return modelled<Inverse<IncompleteBeta, 2>>(x, d.alpha(), d.beta(), p);
}

template <class T, class P>
T root(const non_central_beta_distribution<T, P>& d, T p, T x) {
  return modelled<Inverse<Noncentral<IncompleteBeta>, 3>>(x, d.non_centrality() / 2, d.alpha(), d.beta(), p);
}

template <class T, class P>
T root(const non_central_chi_squared_distribution<T, P>& d, T p, T x) {
  return 2 * modelled<Inverse<Noncentral<IncompleteGamma>, 2>>(x / 2, d.non_centrality() / 2,
                                                               d.degrees_of_freedom() / 2, p);
}

template <class T, class P>
T root(const students_t_distribution<T, P>& d, T p, T x) {
  return modelled<Inverse<StudentsT, 1>>(x, d.degrees_of_freedom(), p);
}

/// A count is a constant, unless the policy leaves it unrounded. Then it is one only where it is held at zero.
template <class D>
inline constexpr bool kIsUnrounded = D::policy_type::discrete_quantile_type::value == policies::real;

template <class T, class P>
T root(const poisson_distribution<T, P>& d, T p, T k) {
  return k == 0 ? k : modelled<Inverse<IncompleteGamma, 0>>(k + 1, 1 - p, d.mean());
}

template <class T, class P>
T root(const negative_binomial_distribution<T, P>& d, T p, T k) {
  return k == 0 ? k : modelled<Inverse<IncompleteBeta, 1>>(k + 1, d.successes(), p, d.success_fraction());
}

// ---- The stand-ins. Of those for one name, the first that fits is taken. ----

struct Values {
  template <class... Arguments>
  [[no_derivative]] static auto pdf_of(const Arguments&... given) {
    return pdf(given...);
  }
  template <class... Arguments>
  [[no_derivative]] static auto cdf_of(const Arguments&... given) {
    return cdf(given...);
  }
  template <class... Arguments>
  [[no_derivative]] static auto quantile_of(const Arguments&... given) {
    return quantile(given...);
  }
};

template <class D, class X, class T = IfKnown<D>>
[[ebb::stands_for("boost::math::pdf")]] auto pdf_by_formula(const D& d, const X& x) -> decltype(density<T>(d, x, T())) {
  const T y = Values::pdf_of(d, x);
  return revalued(y, density<T>(d, x, y));
}

template <class D, class X, class T = IfKnown<D>>
[[ebb::stands_for("boost::math::cdf")]] auto cdf_by_formula(const D& d, const X& x) -> decltype(probability<T>(d, x)) {
  return revalued(Values::cdf_of(d, x), probability<T>(d, x));
}

template <class D, class X, class T = IfKnown<D>>
[[ebb::stands_for("boost::math::cdf")]] auto complement_by_formula(const complemented2_type<D, X>& c)
    -> decltype(probability<T>(c.dist, c.param)) {
  return revalued(Values::cdf_of(c), -probability<T>(c.dist, c.param));
}

template <class D, class X>
[[ebb::stands_for("boost::math::pdf")]] IfKnown<D> pdf_as_written(const D& d, const X& x) {
  return pdf(d, x);
}

template <class D, class X>
[[ebb::stands_for("boost::math::cdf")]] IfKnown<D> cdf_as_written(const D& d, const X& x) {
  return cdf(d, x);
}

template <class D, class X>
[[ebb::stands_for("boost::math::cdf")]] IfKnown<D> complement_as_written(const complemented2_type<D, X>& c) {
  return cdf(c);
}

template <class D, class T>
T inverted(const D& d, T p, T x) {
  if constexpr ((kIsCounted<D> && !kIsUnrounded<D>) || kIs<hypergeometric_distribution, D>)
    return x;
  else
    return revalued(x, root(d, p, x));
}

template <class D>
inline constexpr bool kIsNeverFollowed = kIsInverted<D> || kIsCounted<D> || kIs<hypergeometric_distribution, D>;

/// A binomial count is in both shapes of the beta function, so no model has it for an axis.
template <class D>
using IfInvertible = std::enable_if_t<!(kIs<binomial_distribution, D> && kIsUnrounded<D>), IfKnown<D>>;

template <class D, class X, class T = IfInvertible<D>>
[[ebb::stands_for("boost::math::quantile")]] T lower_quantile(const D& d, const X& p) {
  if constexpr (kIsNeverFollowed<D>) {
    return inverted<D, T>(d, p, Values::quantile_of(d, p));
  } else {
    if constexpr (kSkipsEnds<D>)
      if (p == 0 || p == 1) return inverted<D, T>(d, p, Values::quantile_of(d, p));
    return quantile(d, p);
  }
}

template <class D, class X, class T = IfInvertible<D>>
[[ebb::stands_for("boost::math::quantile")]] T upper_quantile(const complemented2_type<D, X>& c) {
  if constexpr (kIsNeverFollowed<D>) {
    return inverted<D, T>(c.dist, 1 - c.param, Values::quantile_of(c));
  } else {
    if constexpr (kSkipsEnds<D>)
      if (c.param == 0 || c.param == 1) return inverted<D, T>(c.dist, 1 - c.param, Values::quantile_of(c));
    return quantile(c);
  }
}

// Boost's returns a constant where the density is zero.
template <class D, class X, class T = IfKnown<D>>
[[ebb::stands_for("boost::math::hazard")]] T hazard_rate(const D& d, const X& x) {
  const T numerator = pdf(d, x);
  const T survival = cdf(math::complement(d, x));
  return numerator == 0 && survival > 0 ? numerator / survival : hazard(d, x);
}

// Later versions of Boost have these two, with short cuts at zero.
template <class T, class P>
[[ebb::stands_for("boost::math::logcdf")]] T geometric_logcdf(const geometric_distribution<T, P>& d, const T& k) {
  return k == 0 ? std::log(cdf(d, k)) : logcdf(d, k);
}

template <class T, class P>
[[ebb::stands_for("boost::math::logpdf")]] T weibull_logpdf(const weibull_distribution<T, P>& d, const T& x) {
  return x == 0 ? revalued(logpdf(d, x), std::log(pdf(d, x))) : logpdf(d, x);
}

// Boost's take δ² = α² / (1 + α²) for a constant where the shape α is zero.
template <class T, class P>
[[ebb::stands_for("boost::math::variance")]] T skew_normal_variance(const skew_normal_distribution<T, P>& d) {
  const T square = d.shape() * d.shape();
  return square < 1 ? d.scale() * d.scale() * (1 - 2 / kPi<T> * square / (1 + square)) : variance(d);
}

template <class T, class P>
[[ebb::stands_for("boost::math::kurtosis_excess")]] T skew_normal_kurtosis(const skew_normal_distribution<T, P>& d) {
  const T square = d.shape() * d.shape();
  const T ratio = 2 * square / (kPi<T> + (kPi<T> - 2) * square);
  return square < 1 ? 2 * (kPi<T> - 3) * ratio * ratio : kurtosis_excess(d);
}

[[ebb::refuses("use a distribution that the manual lists, in float, double or long double", "boost::math::pdf",
               "boost::math::cdf", "boost::math::quantile", "boost::math::detail::skewness",
               "boost::math::detail::variance", "boost::math::detail::kurtosis_excess")]] void
other_distributions();

[[ebb::refuses("pass its result through 'ebb::implicit'", "boost::math::detail::generic_find_mode*",
               "boost::math::detail::skew_normal_mode_functor::*", "boost::math::*::find_degrees_of_freedom",
               "boost::math::*::find_non_centrality")]] void
searches();

}  // namespace ebb::models::boost_math
