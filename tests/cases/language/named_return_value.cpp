// A named result is built in the caller's memory, so its copy constructor, which would change it, does not run.
// at: 0.7 -0.4 1.3
// value: 1.8927999999999998
// gradient: 2.704 1.183 2.912
struct Tracked {
  double value;
  explicit Tracked(double start) : value(start) {}
  Tracked(const Tracked& other) : value(2 * other.value) {}
  ~Tracked() { value = 0; }
};

static Tracked build(double a, double b) {
  Tracked result(a);
  for (int i = 0; i < 4; ++i) {
    result.value *= b;
    if (result.value > 1) return result;
  }
  return result;
}

double probe(const double* x) {
  const Tracked made = build(x[0], x[2]);
  const Tracked copied = made;
  return made.value * x[1] + copied.value;
}
