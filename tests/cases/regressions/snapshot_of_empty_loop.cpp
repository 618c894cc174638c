// The inner loop is too long to unroll, but its reverse is not. What that reads of the tape must stay inside the outer
// loop, which runs no iteration and so has no tape.
// at: 0.75 1.25 -0.5 2
// value: 0.75
// gradient: 1 0 0 0
volatile int none = 0;
double g;

double step(double v) { return ((v * v + 3) * v + 5) / (v * v + 7) - v / 9; }

double probe(const double* x) {
  const int n = none;
  double a[64];
  for (int i = 0; i < 64; ++i) a[i] = x[i % 4];
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < 9; ++j) {
      sum += a[j] * x[i];
      g = step(step(step(step(step(step(step(step(g))))))));
    }
  }
  for (int i = 0; i < 64; ++i) a[i] *= sum;
  return sum + a[n] + x[0];
}
