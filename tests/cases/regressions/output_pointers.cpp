// A library function that writes through a pointer ends the derivative of what it overwrites, even where its own
// argument is a constant.
// at: 3.25 2
// value: 30.25
// gradient: 3 14
#include <cmath>

double probe(const double* x) {
  double t = x[0];
  const double fraction = std::modf(t, &t);
  double sum = t * x[1] + fraction;

  double parts[2] = {x[0], x[1]};
  for (double& part : parts) {
    std::modf(5.5, &part);
    sum += part * x[1];
  }

  auto narrow = static_cast<float>(-x[0]);
  sum -= 2 * std::modf(narrow, &narrow);
  sum -= 0.5 * narrow;

  double sine = x[1];
  double cosine = x[0];
  ::sincos(sine - 2, &sine, &cosine);
  return sum + sine + 2 * cosine;
}
