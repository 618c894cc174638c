// A long chain of `else if`, with variables of its own, arms that leave, and a jump into one of them.
// at: 2 3
// value: 95
// gradient: 39 29
#include <vector>
double probe(const double* x) {
  double sum = 0;
  for (int i = 0; i < 20; ++i) {
    if (i == 12) goto inside;
    if (i == 0) {
      sum += x[0];
    } else if (const double product = x[0] * x[1]; i == 1) {
      sum += product;
    } else if (i == 2) {
      continue;
    } else if (const std::vector<double> copies(2, product); i == 3) {
      sum += copies[1];
    } else if (i == 4) {
    } else if (i == 5) {
      if (x[0] > 0) continue;
      sum += 100;
    } else if (i == 6) {
      sum += copies[0] * x[0];
    } else if (i == 7) {
      sum += x[1];
    } else if (i == 13) {
      break;
    } else if (i == 8) {
      sum += 2 * product;
    } else {
      sum += product;
    }
    sum += x[1];
    // clang-format off
    if (i == 20) sum = 0; else if (i == 21) sum = 0; else if (i == 22) sum = 0; else if (i == 23) sum = 0;
    else if (i == 24) sum = 0; else if (i == 25) sum = 0; else if (i == 26) sum = 0; else if (i == 27) sum = 0;
    else if (i == 28) { inside: sum += x[0] * x[0]; } else if (i > 10) sum += x[0];
    // clang-format on
  }
  return sum;
}
