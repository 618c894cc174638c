#!/usr/bin/env bash
# What `ebb compile --whole-program` says of programs that it cannot differentiate.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

whole() { ebb compile --whole-program -- "$@"; }

cat >shared.h <<'END'
struct Body {
#ifdef TAGGED
  int tag;
#endif
  double mass;
};
inline double gain(double x) { return GAIN * x; }
double weight(Body* body);
END
cat >main.cpp <<'END'
#include <ebb/ebb.h>
#include "shared.h"
extern "C" double solve(double x);
double model(double x) { Body body{}; body.mass = solve(x); return gain(weight(&body)); }
int main() { return ebb::gradient<model>(1.0) > 0 ? 0 : 1; }
END
cat >weight.cpp <<'END'
#include "shared.h"
double weight(Body* body) { return gain(body->mass); }
END
whole g++ -DGAIN=2 -c main.cpp weight.cpp

expect_failure g++ main.o weight.o
expect_message ebb_needs_the_link_of_a_whole_program

# The error is in the C file, and its notes lead back to the request.
printf 'double compiled(double x);\ndouble solve(double x) { return compiled(x) +\ncompiled(-x); }\n' >solve.c
whole gcc -c solve.c
ar rc libsolve.a solve.o
expect_failure whole g++ main.o weight.o -L. -lsolve
expect_message 'solve.c:2:33: error: expression is not differentiable'
expect_message 'solve.c:1:1: note: no source of this program defines it'
expect_message 'solve.c:3:1: note: the same function is needed here'
expect_message "main.cpp:4:51: note: in 'solve', called from here"
expect_message "main.cpp:5:21: note: the derivative of 'model' is asked for here"

echo 'float solve(float x) { return x; }' >solve.c
whole gcc -c solve.c
expect_failure whole g++ main.o weight.o solve.o
expect_message "'solve' is declared one way in main.cpp and another in solve.c"

echo 'double solve(double x) { return x; }' >solve.c
whole gcc -c solve.c
whole g++ -DGAIN=3 -DTAGGED -c weight.cpp
expect_failure whole g++ main.o weight.o solve.o
expect_message "'gain' is defined one way in main.cpp and another in weight.cpp"
expect_message "'Body' is laid out one way in main.cpp and another in weight.cpp"

rm solve.c
expect_failure whole g++ main.o weight.o solve.o
expect_message "solve.c' is gone"
