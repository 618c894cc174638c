// A function of another file may be handed memory that becomes active only later. It may also keep the pointer.
#include <ebb/ebb.h>

void fill(double* values);  // expected-note 3 {{mark the declaration}} expected-note 3 {{WHOLE_PROGRAM}}
double recall();            // expected-note 2 {{mark the declaration}} expected-note 2 {{WHOLE_PROGRAM}}
extern double* kept;

[[differentiable]] double filled_first(double x) {
  double values[3];
  fill(values);
  values[0] *= x;
  return values[0];
}

[[differentiable]] double filled_again(double x, int n) {  // expected-note {{is marked}}
  double values[3] = {};
  for (int i = 0; i < n; ++i) {
    fill(values);  // expected-error {{not differentiable}} expected-note {{defined in other files}}
    values[0] *= x;
  }
  return values[0];
}

[[differentiable]] double recalled(double x) {  // expected-note 2 {{is marked}}
  double values[3];
  fill(values);  // expected-error {{not differentiable}} expected-note {{defined in other files}}
  values[0] *= x;
  return recall();  // expected-error {{not differentiable}} expected-note {{defined in other files}}
}

[[differentiable]] double through_a_global(double x) {  // expected-note {{is marked}}
  double square = x * x;
  kept = &square;
  return recall();  // expected-error {{not differentiable}} expected-note {{defined in other files}}
}

[[differentiable]] double read_back(double x) {  // expected-note {{is marked}}
  double values[3];
  fill(values);  // expected-error {{not differentiable}} expected-note {{defined in other files}}
  values[0] *= x;
  return *kept;
}
