// A setter that skips an unchanged value still passes its derivative on.
// at: 100
// value: 10000
// gradient: 200
struct Quote {
  void set(double v) {
    if (v - value != 0.0) value = v;
  }
  double value;
};
double probe(const double* x) {
  Quote spot{100.0};
  spot.set(x[0]);
  return spot.value * spot.value;
}
