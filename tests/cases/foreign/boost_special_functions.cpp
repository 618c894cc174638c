// Boost.Math's special functions, as installed.
// at: 0.7 -0.4 1.3
// value: 7.7455118159586007
// gradient: -0.617211904515 2.59596229254 6.09654667205
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/ellint_1.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/legendre.hpp>

double probe(const double* x) {
  namespace math = boost::math;
  return math::tgamma(x[0] + x[2] * x[2]) + math::lgamma(x[0]) + math::digamma(x[2]) + math::erf(x[1]) +
         math::erf_inv(x[0]) + math::gamma_p(x[2], x[0]) + math::beta(x[0], x[2]) + math::ellint_1(x[1], x[2]) +
         math::expint(x[2]) + math::legendre_p(4, x[1]) + math::cyl_bessel_j(x[0], x[2]);
}
