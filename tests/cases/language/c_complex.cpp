// C's complex type, with its literals, parts and mixed arithmetic.
// at: 0.7 -0.4 1.3
// value: -2.1328603139006392
// gradient: -8.99456766807 -4.65875878101 2.98630914794
// flags: -std=gnu++17
double probe(const double* x) {
  __complex__ double z = x[0];
  __imag__ z = x[1];
  const __complex__ double w = {x[2], 0.5};
  z = -z * ~w + 2.0 / (z - x[2]);
  z /= w;
  z *= x[0];
  return z == w ? 0 : __real__ z * __imag__(z + w);
}
