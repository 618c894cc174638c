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

struct State {
  [[no_derivative]] double last = 0;
  [[no_derivative]] std::vector<double> history{0};
  double gain = 1;
};

double through_field(double x, State& state) {
  state.last = x * x;
  return state.last * state.gain;
}

double through_elements(double x, State& state) {
  state.history[0] = x * x;
  return state.history[0] * state.gain;
}

double beside_field(double x, State& state) {
  state.last = state.gain = x * x;
  return state.last * state.gain;
}

void asks_through_fields(State& state) {
  ebb::gradient<through_field>(1.0, state);  // expected-warning {{the result of 'through_field' does not depend}}
  ebb::gradient<through_elements>(1.0, state);  // expected-warning {{the result of 'through_elements' does not depend}}
  ebb::jacobian<through_field>(1.0, state);  // expected-warning {{the result of 'through_field' does not depend}}
  ebb::gradient<beside_field>(1.0, state);
}
