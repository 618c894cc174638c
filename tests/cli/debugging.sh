#!/usr/bin/env bash
# The generated code can be read, sanitizers name its lines, and check-finite names the user's.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >overrun.cpp <<'END'
#include <ebb/ebb.h>
double model(double x, const double* data, int i) { return x * data[i]; }
int main(int argc, char**) { return ebb::gradient<model>(2.0, new double[1](), argc) > 0; }
END
ebb++ -g -fsanitize=address -fplugin-arg-ebb-keep='kept code' -fplugin-arg-ebb-print-code overrun.cpp -o overrun 2>printed
cmp printed 'kept code/overrun.ebb.inc' || fail "what is printed is not what is kept"
expect_failure ./overrun
line=$(sed -En 's|.*#0 .*/kept code/overrun.ebb.inc:([0-9]+).*|\1|p' messages | head -1)
sed -n "${line:?no line of generated code in: $(cat messages)}p" printed | grep -qF 'data[' || fail "line $line does not read the data"

cat >finite.cpp <<'END'
#include <ebb/tensor.h>

#include <cstdio>

double length(double x) {
  const double square = x * x;
  return std::sqrt(square);  // "$0"
}
double model(double x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += std::sin(length(x - i) + 1);
  return sum;
}
float root(const ebb::Tensor<float>& x) {
  const auto y = sqrt(x);
  return sum(y * 2.0F).item();
}

template <class Action>
void report(Action action) try {
  std::printf("%.4f\n", action());
} catch (const ebb::NonFiniteDerivative& error) {
  std::puts(error.what());
}

int main() {
  report([] { return ebb::gradient<model>(0.5, 1); });
  report([] { return ebb::gradient<model>(3.0, 40); });
  report([] { return ebb::gradient<root>(ebb::Tensor<float>({2}, {1, 0}))(0); });
}
END
# shellcheck disable=SC2016 # The dollar is the source's.
expected='0.0707
ebb: a derivative becomes infinite at finite.cpp:7: return std::sqrt(square);  // "$0"
ebb: a derivative becomes infinite at finite.cpp:15: const auto y = sqrt(x);'
expect_output "$expected" ebb++ -fplugin-arg-ebb-check-finite finite.cpp
