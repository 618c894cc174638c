// The body of a variadic function is not read, so it may have changed any static variable.
#include <ebb/ebb.h>

#include <cstdarg>

static double total;

static void scale(int count, ...) {
  va_list factors;
  va_start(factors, count);
  total *= va_arg(factors, int);
  va_end(factors);
}

double scaled(double x) {
  total = x;
  scale(1, 3);  // expected-error {{not differentiable}} expected-note {{cannot differentiate a variadic function}}
  return total;
}

double slope(double x) { return ebb::gradient<scaled>(x); }  // expected-note {{asked for here}}
