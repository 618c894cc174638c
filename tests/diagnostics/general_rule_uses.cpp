// Calls that a sound rule cannot serve, and tensors that leave the file.
#include <ebb/tensor.h>

#include <vector>

using Tensor = ebb::Tensor<float>;
using Vector = std::vector<double>;

double f(const Vector& x, const Vector& y);
double g(const double* x);
Tensor elsewhere(const Tensor& x);  // expected-note {{mark the declaration}} expected-note {{WHOLE_PROGRAM}}

[[derivative_of(f)]] auto partial(const Vector& x, [[no_derivative]] const Vector& y) {
  return ebb::with_pullback(f(x, y), [y = y](double) { return y; });
}

[[derivative_of(g)]] auto reads(const double* x) {
  return ebb::with_pullback(g(x), [dx = ebb::reads(x, 1)](double v) { dx[0] += v; });
}

[[differentiable]] double needs_both(const Vector& x) {  // expected-note {{is marked}}
  // expected-error@+1 {{not differentiable}} expected-note@+1 {{has no derivative with respect to a parameter}}
  return f(x, x);
}

double estimate(double x, [[no_derivative]] double* error);

[[derivative_of(estimate)]] auto scalar(double x, double* error) {
  return ebb::with_pullback(estimate(x, error), [](double v) { return v; });
}

[[differentiable]] double overwrites(double x) {  // expected-note {{is marked}}
  // expected-error@+1 {{not differentiable}} expected-note@+1 {{active memory could be overwritten}}
  const double y = estimate(1, &x);
  return x * y;
}

[[differentiable]] double keeps_apart(double x) {
  double error = 0;
  const double y = estimate(x, &error);
  return y + error;
}

[[differentiable]] double hides(const double* x) {  // expected-note {{is marked}}
  // expected-error@+1 {{not differentiable}} expected-note@+1 {{finds derivatives by address}}
  return x[0] * g(ebb::without_derivative(x));
}

[[differentiable]] Tensor leaves(const Tensor& x) {  // expected-note {{is marked}}
  // expected-error@+1 {{not differentiable}} expected-note@+1 {{defined in other files}}
  return elsewhere(x);
}
