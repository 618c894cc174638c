// A store through a pointer that is known to be null, on a path that is not taken, must keep its loop out of lanes.
// at: 1 2 3 4
// value: 30
// gradient: 2 4 6 8
double probe(const double* x) {
  double* log = nullptr;
  const int n = 2 + static_cast<int>(x[1]);
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += x[i] * x[i];
    if (x[0] < 0) *log = x[i];
  }
  return sum;
}
