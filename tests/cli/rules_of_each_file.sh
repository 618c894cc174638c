#!/usr/bin/env bash
# Two files that see different rules for one function each get the derivative that they see.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >shared.h <<'END'
#include <ebb/ebb.h>

#include <cstdio>

inline double identity(double x) { return x; }
inline double square(double x) { return identity(x) * identity(x); }

static void print_derivatives() {
  double dx = 0;
  ebb::reverse<square>(ebb::active(3.0, dx));
  std::printf("%g %g %g,", dx, ebb::gradient<square>(3.0), ebb::value_with_pullback<square>(3.0).second(1));
}
END

cat >ruled.cpp <<'END'
#include "shared.h"

[[derivative_of(identity)]] inline auto reversed(double x) {
  return ebb::with_pullback(x, [](double v) { return -v; });
}

void with_rule() { print_derivatives(); }
END

cat >main.cpp <<'END'
#include "shared.h"

void with_rule();

int main() {
  print_derivatives();
  with_rule();
}
END

# Without optimisation, nothing is inlined, and the linker keeps one copy of whatever has one name.
for name in main ruled; do compile_both_ways "$name" -O0; done
for driver in plugin cli; do expect_output '6 6 6,-6 -6 -6,' g++ "main.$driver.o" "ruled.$driver.o"; done

# An inline function is one for the whole program, so it cannot serve both. It can where they agree.
sed -i 's/^static void print_derivatives/inline void print_derivatives/' shared.h
sed '/derivative_of/,/^}/d' ruled.cpp >plain.cpp
for name in main ruled plain; do compile_both_ways "$name" -O0; done
expect_output '6 6 6,6 6 6,' g++ main.plugin.o plain.cli.o
g++ main.cli.o ruled.plugin.o -o program
./program 2>messages && fail 'the files disagreed in silence'
expect_message "the files that include 'print_derivatives' see different rules"
