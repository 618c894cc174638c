// An attribute where it has no meaning.
#include <ebb/ebb.h>

[[differentiable]] double variable;            // expected-error {{'differentiable' applies only to functions}}
[[no_derivative]] double constant;             // expected-error {{for a variable, use 'ebb::without_derivative'}}
[[differentiable(1)]] double order(double x);  // expected-error {{takes no arguments}}
[[derivative_of]] double nameless(double x);   // expected-error {{must name a function}}
[[derivative_of(absent)]] double orphan(double x);  // expected-error {{use of undeclared identifier 'absent'}}
[[ebb::accessor]] double element(double* x);  // expected-error {{is for a function that gives a pointer}}
[[ebb::refuses("a cure")]] void no_name();          // expected-error {{must give a cure, and then name a function}}
[[ebb::refuses("a cure", 1)]] void no_text();   // expected-error {{takes string literals}}
