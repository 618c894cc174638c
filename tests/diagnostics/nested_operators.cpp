// What a derivative of a derivative cannot go through is an error, but only where the inner operator is active.
#include <ebb/ebb.h>
#include <ebb/sparse.h>

[[differentiable]] double elsewhere(double x);

double twice_elsewhere(double x) { return 2 * elsewhere(x); }  // expected-error {{expression is not differentiable}} expected-note {{cannot go through 'elsewhere', which is defined in another file}}

[[differentiable]] inline double constant_slope(double x) { return x * ebb::gradient<twice_elsewhere>(2.0); }

[[differentiable]] inline double slope(double x) {  // expected-note {{'slope' is marked}}
  return ebb::gradient<twice_elsewhere>(x);         // expected-note {{called from here}}
}

double endless(double x) { return x < 1 ? x : ebb::gradient<endless>(x); }  // expected-error {{expression is not differentiable}} expected-note {{leads to its own derivative}}

[[differentiable]] inline double of_endless(double x) { return endless(x); }  // expected-note {{called from here}} expected-note {{is marked}}

double root_of(double x, double square) { return x * x - square; }
double root(double square) { return ebb::implicit<root_of, 1>(2.0, square); }  // expected-error {{expression is not differentiable}}
// expected-note@*:* {{of a higher order than 'ebb::implicit' was asked to give}}

[[differentiable]] inline double root_slope(double square) { return ebb::gradient<root>(square); }  // expected-note {{called from here}} expected-note {{is marked}}

double cube(double x) { return x * x * x; }

[[differentiable]] inline double sparse(double x) { return ebb::sparse_hessian<cube>(x)(0, 0); }  // expected-error {{expression is not differentiable}} expected-note {{a sparse matrix of derivatives}} expected-note {{is marked}}

double clipped(double x);
[[derivative_of(clipped)]] inline auto clipped_rule(double x) {
  return ebb::with_pullback(x, [](double d) { return d > 1 ? 1 : d; });
}
double twice_clipped(double x) { return 2 * clipped(x); }  // expected-error {{expression is not differentiable}} expected-note {{write its twin with 'ebb::with_differential'}}

inline double forward_through_clip(double x) { return ebb::forward<twice_clipped>(ebb::active(x, 1.0)).second; }  // expected-note {{is asked for here}}
