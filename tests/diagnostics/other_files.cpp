// A call to an unmarked function of another file: the error, its cure, and the way back to the request.
#include <ebb/ebb.h>

#include <numeric>

double elsewhere(double x);  // expected-note 3 {{mark the declaration '[[differentiable]]', or '[[no_derivative]]' if its result is a constant}} expected-note 3 {{WHOLE_PROGRAM}}

double inner(double x) {
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{cannot differentiate functions that have not been marked '[[differentiable]]' and that are defined in other files}}
  return 2 * elsewhere(x);
}

double middle(double x) { return x * inner(x); }  // expected-note {{in 'inner', called from here}}
double outer(double x) { return middle(x) + 1; }  // expected-note {{in 'middle', called from here}}

double asks() { return ebb::gradient<outer>(1.0); }  // expected-note {{the derivative of 'outer' is asked for here}}

// One expression is reported once.
double asks_again() { return ebb::value_with_pullback<middle>(1.0).second(1); }

namespace {

// The library's frames are left out.
double through_library(const double* x) {
  // expected-error@+3 {{expression is not differentiable}}
  // expected-note@+2 {{defined in other files}}
  // expected-note@+2 {{in 'accumulate', called from here}}
  const auto add = [](double sum, double value) { return sum + elsewhere(value); };
  return std::accumulate(x, x + 2, 0.0, add);
}

}  // namespace

template <class T>
T asks_in_template(T* x, T* dx) {
  return ebb::reverse<through_library>(ebb::active(x, dx, 2));  // expected-note {{the derivative of 'through_library' is asked for here}}
}

template double asks_in_template(double*, double*);

double recursive(double x, int n) {
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{defined in other files}}
  return n == 0 ? elsewhere(x) : x * recursive(x, n - 1);
}

auto pullback = ebb::value_with_pullback<recursive>(1.0, 3).second;  // expected-note {{is asked for here}}

double shared;
double reads_globals();  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}

double through_global(double x) {
  shared = x * x;
  // expected-error@+2 {{expression is not differentiable}}
  // expected-note@+1 {{defined in other files}}
  return reads_globals();
}

double asks_of_global() { return ebb::gradient<through_global>(1.0); }  // expected-note {{is asked for here}}

double declared_only(double x);  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}

// expected-error@+2 {{expression is not differentiable}}
// expected-note@+1 {{defined in other files}}
double asks_of_declaration() { return ebb::gradient<declared_only>(1.0); }
