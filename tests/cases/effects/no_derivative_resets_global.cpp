// A [[no_derivative]] function ends the derivative of a global, even by writing the value that it has.
// at: 0 1
// value: 1
// gradient: 2 1
#include <ebb/attributes.h>
double total;
[[no_derivative]] void reset() { total = 0; }
double probe(const double* x) {
  total = 2 * x[0];
  const double first = total;
  reset();
  return first + 5 * total + x[1];
}
