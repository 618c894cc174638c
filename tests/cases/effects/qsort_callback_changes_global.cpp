// A callback of the C library changes a static, so each value must be saved.
// at: 1
// value: 90000
// gradient: 180000
#include <cstdlib>
static double weight;
static int next_weight;
static int compare(const void* a, const void* b) {
  weight = next_weight;
  return *static_cast<const int*>(a) - *static_cast<const int*>(b);
}
int rounds = 24;
double probe(const double* x) {
  weight = 1;
  double s = 0;
  for (int i = 0; i < rounds; ++i) {
    s += x[0] * weight;
    next_weight = i + 2;
    int keys[2] = {2, 1};
    std::qsort(keys, 2, sizeof(int), compare);
  }
  return s * s;
}
