// A loop that is reversed as it runs adds to the shadow of a local array before the function's reverse sweep starts.
// at: 0.75 1.25 -0.5 2
// value: 4.78125
// gradient: 7.5 1.875 -0.75 3
volatile int count = 4;

double probe(const double* x) {
  const int n = count;
  double squares[16];
  for (int i = 0; i < n; ++i) squares[i] = x[i] * x[i];
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += squares[i] * x[0];
  return sum;
}
