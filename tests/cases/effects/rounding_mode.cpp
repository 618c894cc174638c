// Arithmetic is neither shared nor moved across a change of the rounding mode.
// at: 1.5
// value: 1.5
// gradient: 1
// flags: -frounding-math
#include <cfenv>
#include <cmath>
double probe(const double* x) {
  std::fesetround(FE_UPWARD);
  const volatile double above = std::nearbyint(x[0]);
  std::fesetround(FE_DOWNWARD);
  const volatile double below = std::nearbyint(x[0]);
  std::fesetround(FE_TONEAREST);
  return (above - below) * x[0];
}
