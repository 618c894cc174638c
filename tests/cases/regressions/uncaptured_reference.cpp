// A reference to a global is a constant, so a lambda uses it without capturing it.
// at: 0.75 1.25
// value: 1.5
// gradient: 2.75 0.75
double total;

double probe(const double* x) {
  double& alias = total;
  alias = x[0];
  const auto scaled = [&](double factor) { return alias * (alias + factor); };
  return scaled(x[1]);
}
