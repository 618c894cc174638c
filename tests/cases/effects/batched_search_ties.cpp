// Equal candidates tie, although the vector and the scalar cos round differently, so the first one wins.
// at: 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5 0.5
// value: 0.8775825618903728
// gradient: -0.479425538604203 0 0 0 0 0 0 0 0 0 0
#include <cmath>
int count = 11;
double probe(const double* x) {
  double best = 0;
  for (int i = 0; i < count; ++i) {
    const double candidate = std::cos(x[i]);
    if (best < candidate) best = candidate;
  }
  return best;
}
