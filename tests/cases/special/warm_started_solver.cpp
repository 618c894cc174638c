// A solver that starts at its solution, and so takes no step, still gives the root's derivative.
// at: 4
// value: 6
// gradient: 1.25
#include <cmath>
double probe(const double* x) {
  double root = 2;  // The previous solution.
  while (std::abs(root * root - x[0]) > 1e-14) root -= (root * root - x[0]) / (2 * root);
  return root + x[0];
}
