// Only an operation that depends on an input and can reach the result can be an error.
// expected-no-diagnostics
#include <ebb/ebb.h>

#include <cstdio>
#include <iostream>
#include <vector>

double elsewhere(double x);
int count(double x);
bool accepts(const std::vector<double>& values);
void record(double x);
[[no_derivative]] double measure(const double* x);
[[differentiable]] double promised(double x, [[no_derivative]] double y);

[[differentiable]] double constant_argument(double x) { return x * elsewhere(2); }

[[differentiable]] double unused_result(double x) {
  record(elsewhere(x));
  return x;
}

[[differentiable]] double integer_result(double x) { return x * count(x); }
[[differentiable]] double only_decides(double x) { return elsewhere(x) > 0 ? x : -x; }
[[differentiable]] double only_checks(const std::vector<double>& x) { return accepts(x) ? x[0] : x[1]; }
[[differentiable]] double stopped(double x) { return x * elsewhere(ebb::without_derivative(x)); }
[[differentiable]] double stopped_after(double x) { return x * ebb::without_derivative(elsewhere(x)); }
[[differentiable]] double marked_callee(double x) { return x * measure(&x); }
[[differentiable]] double marked_parameter(double x, [[no_derivative]] double y) { return x * elsewhere(y); }
[[differentiable]] double promised_callee(double x) { return promised(x, x); }

[[differentiable]] double prints(double x) {
  std::printf("%g\n", x);
  std::cout << x << std::endl;
  return x * x;
}

double partly(double x, double y) { return x * elsewhere(y); }
double asks() { return ebb::gradient<partly>(ebb::wrt(1.0), 2.0); }
