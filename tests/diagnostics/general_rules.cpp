// Faulty rules over containers, tensors and pointers.
#include <ebb/tensor.h>

#include <vector>

using Tensor = ebb::Tensor<float>;
using Vector = std::vector<double>;

Vector a(const Vector& x, double y);
Vector b(const Vector& x);
void c(Tensor& x);
const double* d(const double* x);
void e(double* x);

// expected-error@+1 {{return a std::tuple of 2 derivatives: 'std::vector<double>', 'double'}}
[[derivative_of(a)]] auto swapped(const Vector& x, double y) {
  return ebb::with_pullback(a(x, y), [](const Vector& v) { return std::tuple{0.0, v}; });
}

// expected-error@+1 {{has a pullback that borrows what it captures}}
[[derivative_of(b)]] auto borrows(const Vector& x) {
  return ebb::with_pullback(b(x), [&x](const Vector&) { return x; });  // expected-note {{capture the value}}
}

// expected-error@+1 {{take it by const reference, and return the new value}}
[[derivative_of(c)]] auto changes(Tensor& x) {
  c(x);
  return ebb::with_pullback([] {});
}

// expected-error@+1 {{whose result does not own its values}}
[[derivative_of(d)]] auto points(const double* x) {
  return ebb::with_pullback(d(x), [](const double*) {});
}

// expected-error@+1 {{does not take nothing and return nothing}}
[[derivative_of(e)]] auto takes_a_cotangent(double* x) {
  e(x);
  return ebb::with_pullback([](double) {});
}
