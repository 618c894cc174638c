// What a derivative of a derivative cannot go through is an error, but only where the inner operator is active.
#include <ebb/ebb.h>

[[differentiable]] double elsewhere(double x);

double twice_elsewhere(double x) { return 2 * elsewhere(x); }  // expected-error {{expression is not differentiable}} expected-note {{cannot go through 'elsewhere', which is defined in another file}}

[[differentiable]] inline double constant_slope(double x) { return x * ebb::gradient<twice_elsewhere>(2.0); }

[[differentiable]] inline double slope(double x) {  // expected-note {{'slope' is marked}}
  return ebb::gradient<twice_elsewhere>(x);         // expected-note {{called from here}}
}
