// Unseen code cannot reach a static that is only used in place, or handed to visible code.
// at: 2 3
// value: 26
// gradient: 13 12
// other file
void report(int step);
#ifdef OTHER_FILE
void report(int) {}
#else
#include <algorithm>
#include <vector>
static std::vector<double> work(2);
static double total;
static void add(double& sum, const std::vector<double>& terms) {
  std::for_each(terms.begin(), terms.end(), [&](double term) { sum += term * term; });
}
double probe(const double* x) {
  std::copy(x, x + 2, work.begin());
  total = 0;
  report(1);
  add(total, work);
  report(2);
  return 2 * total + 5 * (x[0] - 2);
}
#endif
