// An attribute where it has no meaning.
#include <ebb/ebb.h>

[[differentiable]] double variable;            // expected-error {{'differentiable' applies only to functions}}
[[no_derivative]] double constant;             // expected-error {{for a variable, use 'ebb::without_derivative'}}
[[differentiable(1)]] double order(double x);  // expected-error {{takes no arguments}}
[[derivative_of]] double nameless(double x);   // expected-error {{must name a function}}
[[derivative_of(absent)]] double orphan(double x);  // expected-error {{use of undeclared identifier 'absent'}}
