// A faulty rule is an error even if nothing uses it.
#include <ebb/ebb.h>

double a(double x);  // expected-note {{'a' is declared here}}
double b(double x);
double c(double x);
double d(double x, double y);
double e(double x);
double f(double x);

[[derivative_of(a)]] auto other_parameters(float x) {  // expected-error {{the parameters of rule 'other_parameters' are not those of the function}}
  return ebb::with_pullback(x, [](float v) { return v; });
}

[[derivative_of(b)]] double bare_slope(double x) { return 2 * x; }  // expected-error {{must return 'ebb::with_pullback(value, pullback)'}}

[[derivative_of(c)]] auto other_value(double) {  // expected-error {{gives a value of type 'const char *', but 'c' returns 'double'}}
  return ebb::with_pullback("", [](double v) { return v; });
}

[[derivative_of(d)]] auto too_few(double x, double y) {  // expected-error {{a std::tuple of 2 derivatives}}
  return ebb::with_pullback(x + y, [](double v) { return v; });
}

[[derivative_of(e)]] auto borrows(double x) {  // expected-error {{rule 'borrows' has a pullback that borrows what it captures}}
  return ebb::with_pullback(x * x, [&x](double v) { return 2 * x * v; });  // expected-note {{capture the value}}
}

[[derivative_of(f)]] auto first(double x) {  // expected-note {{the first is here}}
  return ebb::with_pullback(x, [](double v) { return v; });
}

[[derivative_of(f)]] auto second(double x) {  // expected-error {{second rule for the derivative of 'f'}}
  return ebb::with_pullback(x, [](double v) { return v; });
}

// The uses of a faulty rule add nothing.
[[differentiable]] double uses(double x) { return b(x) + d(x, x) + e(x) + f(x); }
