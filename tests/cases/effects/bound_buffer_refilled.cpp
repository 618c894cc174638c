// Another file refills a local whose address it has kept, so each value must be saved.
// at: 2
// value: 176400
// gradient: 176400
// other file
void bind_column(double* target);
void fetch_row(int i);
#ifdef OTHER_FILE
static double* bound;
void bind_column(double* target) { bound = target; }
void fetch_row(int i) { *bound = i + 1; }
#else
double probe(const double* x) {
  double value = 0, s = 0;
  bind_column(&value);
  for (int i = 0; i < 20; ++i) {
    fetch_row(i);
    s += x[0] * value;
  }
  return s * s;
}
#endif
