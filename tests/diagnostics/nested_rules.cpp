// Rules that a derivative of a derivative cannot go through.
#include <ebb/ebb.h>

using Vector = std::vector<double>;

double first(const Vector& x);

[[derivative_of(first)]] inline auto first_derivative(const Vector& x) {
  return ebb::with_pullback(first(x), [](double v) { return Vector{v}; });
}

double last(const Vector& x);

[[derivative_of(last)]] inline auto last_derivative(const Vector& x) {
  return ebb::with_differential(last(x), [](const Vector& dx) { return dx.back(); });
}

// expected-error@+1 {{expression is not differentiable}}
double ruled(double x) { return last({x * x}); }
// expected-note@-1 {{needs a pullback in the rule for 'last'}}

// expected-note@+1 {{called from here}} expected-note@+1 {{is marked}}
[[differentiable]] inline double slope(double x) { return ebb::gradient<ruled>(x); }

// expected-error@+1 {{expression is not differentiable}}
double also_ruled(double x) { return first({x * x}); }
// expected-note@-1 {{a derivative of a pullback or a Jacobian cannot go through the rule for 'first'}}

// expected-note@+1 {{called from here}} expected-note@+1 {{is marked}}
[[differentiable]] inline double pulled(double x) { return ebb::value_with_pullback<also_ruled>(x).second(1.0); }
