// A function that is too large to be written out whole, with arrays, objects on the heap, branches, and a large loop.
// at: 0.5 0.7
// value: 0.981687242124
// gradient: 1.491857033 2.07080627
// slow to compile
#include <cmath>
#include <vector>
#define TEN(statement) statement statement statement statement statement statement statement statement statement statement
int count = 2;
double probe(const double* x) {
  double ring[4] = {x[0], x[1], 1, 2};
  const std::vector<double> kept(count, x[0] * x[1]);
  double y = x[0];
  int k = count;
  for (int i = 0; i < count; ++i) {
    TEN(TEN({
      y = 0.99 * y + 0.01 * std::sin(ring[k % 4]) * kept[i];
      if (y > 0.3) ring[++k % 4] += 0.01 * y * x[1];
    }))
  }
  TEN({
    std::vector<double> own(count, y);
    for (int i = 1; i < count; ++i) own[i] += own[i - 1] * kept[i];
    y = 0.7 * own.back();
  })
  return y + ring[1];
}
