// Checks the functions that EACH_FUNCTION lists, at each of their points in references.txt: the value, the gradient in
// both modes, and the Hessian. An entry is the reference's name, and an expression in the arguments a, b, c and d.
#pragma once

#include <ebb/ebb.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr std::size_t kMostArguments = 4;

struct Entry {
  const char* reference;
  const char* expression;
};

#define ENTRY(reference, ...) {#reference, #__VA_ARGS__},
constexpr Entry kEntries[] = {EACH_FUNCTION(ENTRY)};

// All in one function, because each request has a cost in compile time.
double evaluate(const double* x, int which) {
  [[maybe_unused]] const double a = x[0], b = x[1], c = x[2], d = x[3];
  [[maybe_unused]] const int m = static_cast<int>(a), n = static_cast<int>(b);  // Where they are whole.
#define CASE(reference, ...) \
  if (which-- == 0) return __VA_ARGS__;
  EACH_FUNCTION(CASE)
  return NAN;
}

std::vector<double> numbers_in(const std::string& text) {
  std::istringstream words(text);
  std::vector<double> numbers;
  for (std::string word; words >> word;) numbers.push_back(std::strtod(word.c_str(), nullptr));
  return numbers;
}

/// Each to nine digits, or to twelve of the largest. Where the reference is NaN, any number that is not finite will do.
bool agree(const char* what, const std::vector<double>& actual, const double* expected, double largest) {
  bool all = true;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double allowed = 1e-9 * std::fabs(expected[i]) + 1e-12 * largest;
    if (std::isnan(expected[i]) ? !std::isfinite(actual[i]) : std::fabs(actual[i] - expected[i]) <= allowed) continue;
    std::printf("  %s %zu is %.11g, not %.11g\n", what, i, actual[i], expected[i]);
    all = false;
  }
  return all;
}

bool check(int which, std::vector<double> x, const std::vector<double>& expected) {
  const std::size_t count = x.size();
  x.resize(kMostArguments);
  std::vector<double> reverse(kMostArguments), forward, hessian;
  const double value = ebb::reverse<evaluate>(ebb::active(x.data(), reverse.data(), kMostArguments), which);
  reverse.resize(count);
  const auto matrix = ebb::hessian<evaluate>(ebb::wrt(x.data(), kMostArguments), which);
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> direction(kMostArguments);
    direction[i] = 1;
    forward.push_back(ebb::forward<evaluate>(ebb::active(x.data(), direction.data(), kMostArguments), which).second);
    for (std::size_t j = i; j < count; ++j) hessian.push_back(matrix(i, j));
  }
  double largest = 1e-3;
  for (const double each : expected) largest = std::fmax(largest, std::fabs(each));
  const bool results[] = {
      agree("value", {value}, &expected[0], largest), agree("reverse", reverse, &expected[1], largest),
      agree("forward", forward, &expected[1], largest), agree("Hessian", hessian, &expected[1 + count], largest)};
  return std::count(std::begin(results), std::end(results), false) == 0;
}

}  // namespace

int main() {  // NOLINT(misc-definitions-in-headers): each program is one list and this
  const std::string header = __FILE__;
  int points = 0, faults = 0;
  for (int which = 0; which < static_cast<int>(std::size(kEntries)); ++which) {
    const std::string name = std::string(kEntries[which].reference) + " ";
    const int before = points;
    std::ifstream table(header.substr(0, header.rfind("sweep.h")) + "references.txt");
    for (std::string line; std::getline(table, line);) {
      if (line.compare(0, name.size(), name) != 0) continue;
      const std::size_t colon = line.find(':');
      const std::string at = line.substr(name.size(), colon - name.size());
      ++points;
      try {
        if (check(which, numbers_in(at), numbers_in(line.substr(colon + 1)))) continue;
      } catch (const std::exception& error) {
        std::printf("  %s\n", error.what());
      }
      std::printf("in %s at %s\n", kEntries[which].expression, at.c_str());
      ++faults;
    }
    if (points != before) continue;
    std::printf("%shas no references\n", name.c_str());
    ++faults;
  }
  std::printf("%d points, %d faults\n", points, faults);
  return faults != 0;
}
