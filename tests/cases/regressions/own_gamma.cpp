// The program's own definition of a function of libc's is differentiated, and the rule for libc's is not used.
// at: 2
// value: 8
// gradient: 12
// flags: -fno-builtin-gamma
#include <cmath>

extern "C" double gamma(double x) noexcept { return x * x * x; }

double probe(const double* x) { return gamma(x[0]); }
