// Constants are parsed from a stream, and a report of active values is formatted, in the same function.
// at: 0.7 -0.4 1.3
// value: -92.465000000000018
// gradient: 22.65 -38.4 -166.4
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <string>

double probe(const double* x) {
  std::istringstream table("0.5 1.5 -2");
  std::ostringstream report;
  double total = 0, weight = 0;
  for (int i = 0; table >> weight; ++i) {
    total += weight * x[i] * x[i];
    report << std::setw(8) << std::fixed << std::setprecision(2) << total << std::endl;
  }
  char label[16];
  const int length = std::snprintf(label, sizeof(label), "%5.1f", total);
  return total * static_cast<double>(report.str().size() + length) + std::stod(std::string("0.25")) * x[0];
}
