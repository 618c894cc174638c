// There are no higher derivatives, so an operator inside a differentiated function must be inactive.
#include <ebb/ebb.h>

double cube(double x) { return x * x * x; }

[[differentiable]] double constant_slope(double x) { return x * ebb::gradient<cube>(2.0); }

[[differentiable]] double slope(double x) {  // expected-note {{'slope' is marked}}
  return ebb::gradient<cube>(x);             // expected-error {{expression is not differentiable}} expected-note {{one of Ebb's operators}}
}

[[differentiable]] double slope_in_place(double x) {  // expected-note {{'slope_in_place' is marked}}
  double dx = 0;
  ebb::reverse<cube>(ebb::active(x, dx));  // expected-error {{expression is not differentiable}} expected-note {{one of Ebb's operators}}
  return dx;
}
