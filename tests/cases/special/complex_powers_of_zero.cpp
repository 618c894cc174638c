// A power of a complex zero has the library's value, and the slope of z where the exponent is 1.
// at: 0 0 2 0 0 0
// value: 1
// gradient: 0 0 0 0 1 2
#include <complex>

double probe(const double* x) {
  using Z = std::complex<double>;
  const Z w = std::pow(Z(x[4], x[5]), 1.0);
  return 1 + std::pow(Z(x[0], x[1]), Z(x[2], x[3])).real() + w.real() + 2 * w.imag();
}
