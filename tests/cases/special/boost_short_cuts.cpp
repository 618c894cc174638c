// Boost.Math sums finitely at a whole shape, reads a table at an integer, and returns a constant at a distribution's
// centre. The arguments are of mixed types, and one call has a policy under which a pole is no error.
// at: 3 4 1 2 1 4 0 0.5
// value: 7.738103305553544
// gradient: 0.178247357873649 -0.146525111109873 -0.199471140200716 0 0.199471140200716 7.5367060105908 0.375 0.735758882342885
// tolerance: 1e-11
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>

namespace math = boost::math;

double probe(const double* x) {
  const auto quiet = math::policies::make_policy(math::policies::pole_error<math::policies::ignore_error>());
  const double pole = std::isnan(math::tgamma(x[6], quiet)) ? 0 : 100;
  return math::gamma_q(x[0], x[1]) + cdf(math::normal(x[2], x[3]), x[4]) + math::tgamma(x[5]) +
         cdf(math::students_t(4), x[6]) + math::gamma_p(1, 2 * x[7]) + std::exp(-1.0) - 0.5 + pole;
}
