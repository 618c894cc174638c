// The main program of every conformance case: compares Ebb's results with those in the case's header lines.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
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

/// The text on the line `// key: ...`, or none if the file has no such line.
std::string text_after(const char* path, const std::string& key) {
  const std::string prefix = "// " + key + ":";
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, prefix.size(), prefix) != 0) continue;
    line.erase(line.find_last_not_of(" \r") + 1);
    return line.erase(0, line.find_first_not_of(' ', prefix.size()));
  }
  return "";
}

Vector numbers_after(const char* path, const std::string& key) {
  std::istringstream words(text_after(path, key));
  Vector numbers;
  // Unlike a stream, strtod reads "inf" and "nan".
  for (std::string word; words >> word;) numbers.push_back(std::strtod(word.c_str(), nullptr));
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

std::pair<double, double> forward_along(const Vector& at, std::size_t input) {
  Vector direction(at.size());
  direction[input] = 1;
  return forward_probe(at.data(), direction.data(), direction.size());
}

/// One call for each input, along it.
bool check_forward(const Expected& expected) {
  const Vector scales = scales_of(expected.gradient);
  bool right = true;
  for (std::size_t i = 0; i < expected.at.size(); ++i) {
    const auto [value, tangent] = forward_along(expected.at, i);
    const std::string call = "forward along x[" + std::to_string(i) + "]: ";
    right &= agrees(call + "the value", value, expected.value, expected.tolerance * std::fabs(expected.value));
    right &= agrees(call + "the tangent", tangent, expected.gradient[i], expected.tolerance * scales[i]);
  }
  return right;
}

template <class Call>
bool throws(const char* mode, const std::string& text, Call call) {
  try {
    call();
    std::printf("%s threw nothing\n", mode);
  } catch (const std::exception& error) {
    if (std::string(error.what()).find(text) != std::string::npos) return true;
    std::printf("%s threw '%s', which lacks '%s'\n", mode, error.what(), text.c_str());
  }
  return false;
}

/// Forward mode need only throw along one of the inputs, as the derivatives along the others may exist.
bool check_throws(const Vector& at, const std::string& text) {
  const auto reverse = [&] { reverse_probe(at.data(), Vector(at.size()).data(), at.size()); };
  const auto forward = [&] {
    for (std::size_t i = 0; i < at.size(); ++i) forward_along(at, i);
  };
  return throws("the first call", text, reverse) && throws("the second call", text, reverse) &&
         (&forward_probe == nullptr || throws("forward mode", text, forward));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::printf("usage: %s CASE.cpp\n", argv[0]);
    return 2;
  }
  const Vector at = numbers_after(argv[1], "at");
  const std::string thrown = text_after(argv[1], "throws");
  if (!at.empty() && !thrown.empty()) return check_throws(at, thrown) ? 0 : 1;
  const Vector value = numbers_after(argv[1], "value");
  const Vector gradient = numbers_after(argv[1], "gradient");
  const Vector tolerance = numbers_after(argv[1], "tolerance");
  if (at.empty() || value.size() != 1 || gradient.size() != at.size()) {
    std::printf("%s needs '// at:', and either '// throws:' or '// value:' and a '// gradient:' for each input\n",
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
