// Equalities that are meant stay as they are, and quiet: a singularity, a sentinel, a search and a fixed point.
// at: 1 3 -999 4
// value: 7
// gradient: 0.5 -0.5 0 1.25
#include <algorithm>
#include <cmath>
double probe(const double* x) {
  double sum = 0;
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j) {
      const double r = std::fabs(x[i] - x[j]);
      if (r == 0) continue;  // A particle does not act on itself.
      sum += 1 / r;
    }
  if (x[2] != -999) sum += x[2];  // A missing reading.
  const double best = std::max(x[1], x[3]);
  for (int i = 0; i < 4; ++i)
    if (x[i] == best) sum += x[i];
  double root = 1, last = 0;
  while (root != last) last = root, root = (root + x[3] / root) / 2;
  return sum + root;
}
