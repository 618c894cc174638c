// The pullback of a marked function is written with the runtime's names.
[[differentiable]] double only_declared(double x);
[[differentiable]] double square(double x) { return x * x; }  // expected-error {{must include <ebb/ebb.h>}}
