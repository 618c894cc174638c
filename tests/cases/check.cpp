// The main program of every conformance case: compares Ebb's results with those in the case's header lines.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

/// Defined by the lines that `run` appends to the case.
double reverse_probe(const double* x, double* dx, std::size_t n);
/// Likewise, in some configurations.
[[gnu::weak]] std::pair<double, double> forward_probe(const double* x, const double* dx, std::size_t n);

namespace {

using Vector = std::vector<double>;

/// The numbers on the line `// key: ...`, or none if the file has no such line.
Vector numbers_after(const char* path, const std::string& key) {
  const std::string prefix = "// " + key + ":";
  std::ifstream file(path);
  Vector numbers;
  for (std::string line; numbers.empty() && std::getline(file, line);) {
    if (line.compare(0, prefix.size(), prefix) != 0) continue;
    std::istringstream words(line.substr(prefix.size()));
    // Unlike a stream, strtod reads "inf" and "nan".
    for (std::string word; words >> word;) numbers.push_back(std::strtod(word.c_str(), nullptr));
  }
  return numbers;
}

struct Expected {
  Vector at;
  double value;
  Vector gradient;
  double tolerance;
};

bool agrees(const std::string& what, double actual, double expected, double allowed) {
  const bool same = actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (same || (std::isfinite(expected) && std::fabs(actual - expected) <= allowed)) return true;
  std::printf("%s is %.17g, not %.17g\n", what.c_str(), actual, expected);
  return false;
}

/// What the error of each component is relative to. One far smaller than the largest is mostly cancellation.
Vector scales_of(const Vector& gradient) {
  double largest = 0;
  for (const double component : gradient) {
    if (std::isfinite(component)) largest = std::max(largest, std::fabs(component));
  }
  const double least = largest == 0 ? 1e-3 : 1e-3 * largest;
  Vector scales;
  scales.reserve(gradient.size());
  for (const double component : gradient) {
    scales.push_back(std::isfinite(component) ? std::max(least, std::fabs(component)) : least);
  }
  return scales;
}

/// One call, with each element of the shadow starting at `start` times its scale.
bool check_call(const std::string& call, const Expected& expected, double start) {
  const Vector scales = scales_of(expected.gradient);
  Vector x = expected.at;
  Vector dx = scales;
  for (double& element : dx) element *= start;

  const double value = reverse_probe(x.data(), dx.data(), x.size());

  bool right = agrees(call + ": the value", value, expected.value, expected.tolerance * std::fabs(expected.value));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::string element = "x[" + std::to_string(i) + "]";
    const std::string prefix = call + ": ";
    right &= agrees(prefix + element, x[i], expected.at[i], 0);
    right &= agrees((prefix + 'd').append(element), dx[i] - start * scales[i], expected.gradient[i],
                    expected.tolerance * scales[i]);
  }
  return right;
}

/// One call for each input, along it.
bool check_forward(const Expected& expected) {
  const Vector scales = scales_of(expected.gradient);
  bool right = true;
  for (std::size_t i = 0; i < expected.at.size(); ++i) {
    Vector direction(expected.at.size());
    direction[i] = 1;
    const auto [value, tangent] = forward_probe(expected.at.data(), direction.data(), direction.size());
    const std::string call = "forward along x[" + std::to_string(i) + "]: ";
    right &= agrees(call + "the value", value, expected.value, expected.tolerance * std::fabs(expected.value));
    right &= agrees(call + "the tangent", tangent, expected.gradient[i], expected.tolerance * scales[i]);
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::printf("usage: %s CASE.cpp\n", argv[0]);
    return 2;
  }
  const Vector at = numbers_after(argv[1], "at");
  const Vector value = numbers_after(argv[1], "value");
  const Vector gradient = numbers_after(argv[1], "gradient");
  const Vector tolerance = numbers_after(argv[1], "tolerance");
  if (at.empty() || value.size() != 1 || gradient.size() != at.size()) {
    std::printf("%s needs the lines '// at:', '// value:' and '// gradient:', the last as long as the first\n",
                argv[1]);
    return 2;
  }
  const Expected expected{at, value[0], gradient, tolerance.empty() ? 1e-8 : tolerance[0]};
  // The second call finds whatever the first left behind, and a shadow that is overwritten rather than added to.
  const bool right = check_call("first call", expected, 0) &&
                     check_call("second call, on a nonzero shadow", expected, 3) &&
                     (&forward_probe == nullptr || check_forward(expected));
  return right ? 0 : 1;
}
