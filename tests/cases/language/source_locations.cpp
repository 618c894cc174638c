// Source locations, as `assert` takes them in newer C libraries. In a default, they are those of its use.
// flags: -std=c++20
// at: 3
// value: 63
// gradient: 33
#include <cstdlib>
#include <cstring>
#include <source_location>

double times_line(double x, unsigned line = __builtin_LINE()) { return x * line; }

double square(double x, const std::source_location where = std::source_location::current()) {
  if (std::strstr(where.function_name(), "probe") == nullptr || std::strcmp(where.file_name(), __builtin_FILE()) != 0)
    std::abort();
  return x * x * (where.line() - 100);
}

double probe(const double* x) {
#line 9
  const double linear = times_line(x[0]);
#line 104
  return linear + square(x[0]);
}
