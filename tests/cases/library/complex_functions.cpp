// Every function of std::complex, on both sides of the imaginary axis.
// at: 0.7 -0.4 1.3
// value: -0.87418610593474166
// gradient: 6.15145489154 0.569737500353 -5.11371264746
#include <complex>

double probe(const double* x) {
  using C = std::complex<double>;
  double total = 0;
  for (const C z : {C(x[0], x[1]), C(-x[2], x[0])}) {
    const C values[] = {std::exp(z),       std::log(z),    std::sqrt(z),
                        std::sin(z),       std::cos(z),    std::tan(z),
                        std::sinh(z),      std::cosh(z),   std::tanh(z),
                        std::asin(z),      std::acos(z),   std::atan(z),
                        std::asinh(z),     std::acosh(z),  std::atanh(z),
                        std::log10(z),     std::proj(z),   std::pow(z, 3),
                        std::pow(z, x[2]), std::pow(z, z), std::polar(std::abs(z), x[2] * std::arg(z))};
    for (const C& value : values) total = 0.9 * total + value.real() + 0.5 * value.imag();
  }
  return total;
}
