// Special functions that have no derivative.
// flags: -std=gnu++17
#include <ebb/ebb.h>

#include <boost/math/distributions/non_central_t.hpp>
#include <boost/math/special_functions/jacobi_zeta.hpp>

// expected-error@+2 {{not differentiable}}
// expected-note@+1 {{no derivative for 'boost::math::jacobi_zeta'; write it with ellint_1 and ellint_2}}
double zeta(double k) { return boost::math::jacobi_zeta(k, 1.0); }

// expected-error@+2 {{not differentiable}}
// expected-note@+1 {{no derivative for 'boost::math::cdf'; use a distribution that the manual lists}}
double skewed(double x) { return cdf(boost::math::non_central_t(3, 1), x); }

// expected-error@+2 {{not differentiable}}
// expected-note@*:* {{no derivative for 'std::__detail::__conf_hyperg'}}
double confluent(double x) { return __gnu_cxx::conf_hyperg(1.0, 2.0, x); }

double constant(double x) { return x * boost::math::jacobi_zeta(0.5, 1.0); }

double use() {
  return ebb::gradient<zeta>(0.5) +       // expected-note {{asked for here}}
         ebb::gradient<skewed>(0.5) +     // expected-note {{asked for here}}
         ebb::gradient<confluent>(0.5) +  // expected-note {{asked for here}}
         ebb::gradient<constant>(0.5);
}
