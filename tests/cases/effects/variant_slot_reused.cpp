// An integer that a variant stores over a double overwrites it.
// at: 1
// value: 1
// gradient: 16
#include <variant>
#include <vector>
double probe(const double* x) {
  std::vector<std::variant<double, long>> cells(16);
  for (auto& cell : cells) cell = x[0];
  double product = 1;
  for (int i = 0; i < 16; ++i) product *= std::get<double>(cells[i]);
  for (int i = 0; i < 16; ++i) cells[i] = 1L;
  return product * std::get<long>(cells[1]);
}
