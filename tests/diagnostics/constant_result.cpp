// A derivative that is always zero is usually a mistake.
#include <ebb/ebb.h>

double truncated(double x) { return static_cast<int>(x); }
double ignores_y(double x, double) { return x; }

[[differentiable]] double stopped(double x) {  // expected-warning {{the result of 'stopped' does not depend on any input, so its derivative is zero}}
  return ebb::without_derivative(x);
}

void asks() {
  ebb::gradient<truncated>(1.0);  // expected-warning {{the result of 'truncated' does not depend on any differentiated argument}}
  ebb::gradient<ignores_y>(1.0, ebb::wrt(2.0));  // expected-warning {{does not depend on any differentiated argument}}
  ebb::gradient<ignores_y>(1.0, 2.0);
  ebb::gradient<stopped>(1.0);
}
