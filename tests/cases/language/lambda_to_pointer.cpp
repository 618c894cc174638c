// Lambdas with no captures and library functions share one table of pointers; one returns a struct.
// at: 0.7 -0.4 1.3
// value: 1.988570343586634
// gradient: 4.62922292979 -1.7062456248 6.42508192904
#include <cmath>

struct Polar {
  double radius, angle, spare;
};

double probe(const double* x) {
  double (*const steps[])(double) = {[](double t) { return t * t + 1; }, std::log, [](auto t) { return t * t * t; },
                                     static_cast<double (*)(double)>(std::sin)};
  Polar (*convert)(double, double) = [](double a, double b) { return Polar{std::hypot(a, b), std::atan2(a, b), 0}; };
  double y = x[0];
  for (const auto step : steps) y = step(y + 0.5 * x[2]);
  const Polar polar = convert(y, x[1]);
  return polar.radius * polar.angle;
}
