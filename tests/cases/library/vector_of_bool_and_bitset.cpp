// Packed flags choose which active values count.
// at: 0.7 -0.4 1.3
// value: 3.8000000000000003
// gradient: 2 1.4 5.2
#include <bitset>
#include <vector>

double probe(const double* x) {
  std::vector<bool> positive;
  std::bitset<3> large;
  for (int i = 0; i < 3; ++i) {
    positive.push_back(x[i] > 0);
    large[i] = x[i] * x[i] > 0.3;
  }
  positive.flip();
  double total = 0;
  for (int i = 0; i < 3; ++i) total += (positive[i] ? x[i] : 1) * (large.test(i) ? x[i] * x[i] : x[0]);
  return total * static_cast<double>(large.count());
}
