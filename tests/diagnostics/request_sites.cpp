// The last note is on the user's own line, however the request came to be made.
#include <ebb/check_gradient.h>
#include <ebb/nlopt.h>

double hidden(double x);  // expected-note 4 {{mark the declaration}} expected-note 4 {{WHOLE_PROGRAM}}

// expected-note@+1 {{other files}}
double first(const double* x) { return hidden(x[0]); }  // expected-error {{not differentiable}}
// expected-note@+1 {{other files}}
double second(const double* x) { return hidden(x[1]); }  // expected-error {{not differentiable}}
// expected-note@+1 {{other files}}
double third(double x) { return hidden(x); }  // expected-error {{not differentiable}}

using Objective = double (*)(unsigned, const double*, double*, void*);
Objective global = ebb::nlopt_function<first>;  // expected-note {{the derivative of 'first' is asked for here}}

void minimise(Objective objective);
void by_address() { minimise(&ebb::nlopt_function<second>); }  // expected-note {{'second' is asked for here}}

double checked() { return ebb::check_gradient<third>(1.0) ? 1 : 0; }  // expected-note {{'third' is asked for here}}

// expected-note@+1 {{other files}}
double fourth(double x) { return hidden(x); }  // expected-error {{not differentiable}}

double in_generic_lambda() {
  const auto slope = [](auto x) { return ebb::gradient<fourth>(x); };  // expected-note {{'fourth' is asked for here}}
  return slope(1.0);
}
