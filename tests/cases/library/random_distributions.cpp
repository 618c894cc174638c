// Distributions with active parameters draw from one engine, each number once.
// at: 0.7 -0.4 1.3
// value: 3.1313992568925721
// gradient: 2.82559023521 5.73893140088 2.6270995702
#include <random>

double probe(const double* x) {
  std::minstd_rand engine(7);
  std::normal_distribution<double> noise(x[1], x[0]);
  std::uniform_real_distribution<double> span(x[1], x[2]);
  std::exponential_distribution<double> wait(x[2]);
  std::uniform_int_distribution<int> pick(0, 2);
  double total = 0;
  for (int i = 0; i < 5; ++i) {
    total += noise(engine);
    total *= span(engine);
    total += wait(engine);
    total += x[pick(engine)];
  }
  return total;
}
