// What becomes of each loop is told once, at the loop.
// flags: -fplugin-arg-ebb-explain
#include <ebb/ebb.h>

double squares(const double* x, int n) {
  double sum = 0;
  // expected-remark@+2 {{this loop: it needs no tape}}
  // expected-remark@+1 {{this loop: it runs in SIMD lanes}}
  for (int i = 0; i < n; ++i) sum += x[i] * x[i];
  return sum;
}

double halves(const double* x) {
  double y = x[0];
  // expected-remark@+4 {{it takes checkpoints if its tape grows large}}
  // expected-remark@+3 {{its sweeps are not fused: it carries an active value}}
  // expected-remark@+2 {{bytes an iteration}}
  // expected-remark@+1 {{it does not run in SIMD lanes: its trip count is not known on entry}}
  while (y > 1) y = std::sqrt(y);
  return y;
}

void asks(const double* x, double* dx, int n) {
  ebb::reverse<squares>(ebb::active(x, dx, n), n);
  ebb::reverse<halves>(ebb::active(x, dx, n));
}
