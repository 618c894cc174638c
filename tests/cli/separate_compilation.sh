#!/usr/bin/env bash
# A marked declaration is all that a caller needs, whichever driver built either side and however they are linked.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >library.h <<'END'
#include <ebb/ebb.h>

#include <vector>

[[differentiable]] double product(double x, double y);
[[differentiable]] double dot(const double* a, const double* b, int n);
[[differentiable]] void square_all(std::vector<double>& values);

struct Line {
  [[differentiable]] double at(double x) const;
  double slope;
};
END

cat >library.cpp <<'END'
#include "library.h"

double product(double x, double y) { return x * y; }

double dot(const double* a, const double* b, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += product(a[i], b[i]);
  return sum;
}

void square_all(std::vector<double>& values) {
  for (double& value : values) value *= value;
}

double Line::at(double x) const { return slope * x; }
END

cat >main.cpp <<'END'
#include <cstdio>

#include "library.h"

constexpr double constants[] = {5, 7};

double scalars(double x) { return product(x, 3) + product(4, x) + product(x, x); }
double pointers(const std::vector<double>& x) { return dot(x.data(), constants, 2) + dot(x.data(), x.data(), 2); }

double writes(std::vector<double> x) {
  square_all(x);
  square_all(x);
  return Line{x[0]}.at(x[1]);
}

int main() {
  const std::vector<double> x{1, 2};
  const auto [dx, dy] = ebb::gradient<product>(2, 3);
  std::printf("%g %g %g", dx, dy, ebb::gradient<scalars>(2));
  for (const double d : ebb::gradient<pointers>(x)) std::printf(" %g", d);
  const auto pullback = ebb::value_with_pullback<writes>(x).second;
  for (const double seed : {1, 2})
    for (const double d : pullback(seed)) std::printf(" %g", d);
  std::printf(" %g", ebb::gradient<&Line::at>(ebb::wrt(Line{2}), 3).slope);
  const std::vector<double> v{1, 10};
  std::printf(" %g %g\n", ebb::forward<pointers>(ebb::active(x, v)).second, ebb::forward<writes>(ebb::active(x, v)).second);
}
END
expected='3 2 11 7 11 64 32 128 64 3 117 384'

for name in library main; do compile_both_ways "$name" -O1 -fPIC; done
for caller in main.plugin.o main.cli.o; do
  for driver in plugin cli; do
    ar rcs "lib$driver.a" "library.$driver.o"
    g++ -shared -Wl,-z,defs "library.$driver.o" -o "lib$driver.so"
    expect_output "$expected" g++ "$caller" "lib$driver.a"
    expect_output "$expected" g++ "$caller" "$PWD/lib$driver.so"
  done
done

# A library that was built without Ebb has no pullbacks, which the linker says.
g++ -std=c++17 -I"$(ebb --include-path)" -c library.cpp
expect_failure g++ main.plugin.o library.o
expect_message 'undefined reference'
