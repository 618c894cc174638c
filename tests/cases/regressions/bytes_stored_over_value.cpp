// A value that is cleared byte by byte, or through another member of a union, has no derivative afterwards.
// at: 0.75 1.25 -0.5 2
// value: 3.53125
// gradient: -0.625 -0.375 0.9375 4
volatile int first = 0;

double probe(const double* x) {
  const int i = first;
  double a[2] = {x[0] * x[1], x[2]};
  const double before = a[i] * a[1];
  auto* bytes = reinterpret_cast<unsigned char*>(a);
  for (int k = 0; k < 8 + i; ++k) bytes[k] = 0;

  union {
    double real;
    long whole;
  } u[2];
  u[i].real = x[3];
  const double square = u[i].real * u[i].real;
  u[i].whole = 0;
  return before + a[i] * x[3] + square + u[i].real * x[0];
}
