// A subscript that a condition chooses is recomputed first inside a branch on that condition, where it folds to a
// constant. That constant must not serve after the branch.
// at: 2 3 5
// value: 150
// gradient: 75 50 60
int steps = 2;

double probe(const double* x) {
  double product = x[0];
  for (int i = 0; i < steps; ++i) {
    const bool is_odd = (i & 1) != 0;
    const long place = is_odd ? 2 : 1;
    product *= x[place];
    if (!is_odd) product *= x[place + 1];
  }
  return product;
}
