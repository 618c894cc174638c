// A header-only library is differentiated, although its functions take strings.
// at: 1.5 2
// value: 3
// gradient: 2 1.5
// flags: -isystem cases/effects/system
#include <config.h>
double probe(const double* x) {
  config::set("mass", x[0]);
  return config::get("mass") * x[1];
}
