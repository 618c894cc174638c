// Boost.Math's distributions, in all their parameters.
#include <boost/math/distributions.hpp>

namespace math = boost::math;

using Unrounded = math::policies::policy<math::policies::discrete_quantile<math::policies::real>>;

// The mean of the two tails' answers, so that one reference serves both.
template <class D>
double probability(const D& d, double x) {
  return (cdf(d, x) + 1 - cdf(complement(d, x))) / 2;
}

template <class D>
double root(const D& d, double p) {
  const double q = 1 - p;
  return (quantile(d, p) + quantile(complement(d, q))) / 2;
}

// clang-format off
#define DISTRIBUTION(X, name, x, ...) \
  X(name##_pdf, pdf(__VA_ARGS__, x)) X(name##_cdf, probability(__VA_ARGS__, x)) X(name##_quantile, root(__VA_ARGS__, x))

#define EACH_FUNCTION(X) \
  DISTRIBUTION(X, normal, c, math::normal(a, b)) \
  DISTRIBUTION(X, cauchy, c, math::cauchy(a, b)) \
  DISTRIBUTION(X, logistic, c, math::logistic(a, b)) \
  DISTRIBUTION(X, extreme_value, c, math::extreme_value(a, b)) \
  DISTRIBUTION(X, laplace, c, math::laplace(a, b)) \
  DISTRIBUTION(X, students_t, b, math::students_t(a)) \
  DISTRIBUTION(X, skew_normal, d, math::skew_normal(a, b, c)) \
  DISTRIBUTION(X, lognormal, c, math::lognormal(a, b)) \
  DISTRIBUTION(X, exponential, b, math::exponential(a)) \
  DISTRIBUTION(X, rayleigh, b, math::rayleigh(a)) \
  DISTRIBUTION(X, weibull, c, math::weibull(a, b)) \
  DISTRIBUTION(X, pareto, c, math::pareto(a, b)) \
  DISTRIBUTION(X, uniform, c, math::uniform(a, b)) \
  DISTRIBUTION(X, triangular, d, math::triangular(a, b, c)) \
  DISTRIBUTION(X, arcsine, c, math::arcsine(a, b)) \
  DISTRIBUTION(X, hyperexponential, c, math::hyperexponential({0.5, 0.5}, {a, b})) \
  DISTRIBUTION(X, gamma, c, math::gamma_distribution<>(a, b)) \
  DISTRIBUTION(X, chi_squared, b, math::chi_squared(a)) \
  DISTRIBUTION(X, inverse_gamma, c, math::inverse_gamma(a, b)) \
  DISTRIBUTION(X, inverse_chi_squared, c, math::inverse_chi_squared(a, b)) \
  DISTRIBUTION(X, inverse_gaussian, c, math::inverse_gaussian(a, b)) \
  DISTRIBUTION(X, fisher_f, c, math::fisher_f(a, b)) \
  DISTRIBUTION(X, noncentral_chi_squared, c, math::non_central_chi_squared(a, b)) \
  DISTRIBUTION(X, noncentral_beta, d, math::non_central_beta(a, b, c)) \
  DISTRIBUTION(X, noncentral_f, d, math::non_central_f(a, b, c)) \
  DISTRIBUTION(X, geometric, b, math::geometric(a)) \
  DISTRIBUTION(X, poisson, b, math::poisson_distribution<double, Unrounded>(a)) \
  DISTRIBUTION(X, negative_binomial, c, math::negative_binomial_distribution<double, Unrounded>(a, b)) \
  X(beta_density, pdf(math::beta_distribution<>(a, b), c)) \
  X(ibeta, probability(math::beta_distribution<>(a, b), c)) \
  X(ibeta_inv, root(math::beta_distribution<>(a, b), c)) \
  X(binomial_pdf, pdf(math::binomial(m, c), n)) \
  X(binomial_cdf, probability(math::binomial(m, c), n)) \
  X(bernoulli_pdf, pdf(math::bernoulli(b), m)) \
  X(bernoulli_cdf, probability(math::bernoulli(b), m)) \
  X(rayleigh_hazard, hazard(math::rayleigh(a), b)) \
  X(skew_normal_variance, variance(math::skew_normal(0, a, b))) \
  X(skew_normal_kurtosis, kurtosis_excess(math::skew_normal(0, 1, a)))
// clang-format on

#include "sweep.h"
