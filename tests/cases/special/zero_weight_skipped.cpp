// Work that is skipped where a weight is zero still has a derivative by that weight.
// at: 0 2 3
// value: 6
// gradient: 5 3 2
double probe(const double* x) {
  const double feature[2] = {5, x[2]};
  double sum = 0;
  for (int i = 0; i < 2; ++i)
    if (x[i] != 0) sum += x[i] * feature[i];
  return sum;
}
