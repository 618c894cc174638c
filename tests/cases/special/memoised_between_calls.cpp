// A cache of one entry is hit by the second gradient at the same point, which must equal the first.
// at: 2
// value: 8
// gradient: 12
double probe(const double* x) {
  static double last_x = -1, last_result = -1;
  if (x[0] != last_x) {
    last_x = x[0];
    last_result = x[0] * x[0] * x[0];
  }
  return last_result;
}
