// Assignment chains mention one variable more than once and are used as lvalues.
// at: 1.5 -0.25 2
// value: 59
// gradient: 122 1 114
// flags: -Wno-sequence-point
double probe(const double* x) {
  double a = x[0], b = x[1], c = x[2];
  a = b = a = a * c;
  (c += a) *= b;
  b = c = 0.5 * c;
  return a + b * c + x[1];
}
