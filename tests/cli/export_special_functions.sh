#!/usr/bin/env bash
# An exported derivative carries the models of the special functions that it needs.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >waves.cpp <<'END'
#include <ebb/ebb.h>
[[differentiable]] double height(double s) { return std::riemann_zeta(s) + std::cyl_bessel_j(1, s); }
END
cat >main.cpp <<'END'
#include <cstdio>
#include "shipped/waves_derivatives.h"
int main() { std::printf("%.9f\n", height_gradient(0)); }
END
ebb export waves.cpp -o shipped
g++ -std=c++17 -Wall -Wextra -Werror main.cpp shipped/waves_derivatives.cpp -o program
[[ $(./program) == -0.418938533 ]] || fail "the slope is $(./program)"
