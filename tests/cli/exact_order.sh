#!/usr/bin/env bash
# With exact-order, a sum comes out as in the plain function, to the last bit.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >sum.cpp <<'END'
#include <ebb/ebb.h>

#include <cstdio>

double total(const double* x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += std::exp(x[i]);
  return sum;
}

int main() {
  // Each later term is lost beside the first, unless they are added to one another before it.
  std::vector<double> x(1000, -38);
  std::vector<double> dx(1000);
  x[0] = 0;
  std::printf("%.17g\n", ebb::reverse<total>(ebb::active(x.data(), dx.data(), 1000), 1000));
}
END

expect_output 1 ebb++ -O2 -fplugin-arg-ebb-exact-order sum.cpp
ebb generate sum.cpp -o gen --exact-order
expect_output 1 g++ -O2 -I"$(ebb --include-path)" gen/sum.ebb.cpp
