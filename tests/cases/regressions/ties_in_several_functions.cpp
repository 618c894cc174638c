// Each of several functions that are not inlined has a short cut of its own.
// at: 1 3
// value: 9
// gradient: 18 3
double first(double x, double y, int n) { return n == 0 ? y : first(x, x == 1 ? y : x * y, n - 1); }
double second(double x, double y, int n) { return n == 0 ? y : second(x, x == 1 ? y : x * y, n - 1); }
double third(double x, double y, int n) { return n == 0 ? y : third(x, x == 1 ? y : x * y, n - 1); }
volatile int depth = 2;

double probe(const double* x) {
  return first(x[0], x[1], depth) + second(x[0], x[1], depth) + third(x[0], x[1], depth);
}
