#!/usr/bin/env bash
# C sources are exported as C, with a header that a C program includes.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >spring.h <<'END'
#ifndef SPRING_H
#define SPRING_H
typedef struct { double stiffness; int power; } Spring;
double stored(const Spring* restrict spring, double stretch);
#endif
END
cat >spring.c <<'END'
#include <math.h>
#include "spring.h"
static int calls;
double stored(const Spring* restrict spring, double stretch) { return ++calls * spring->stiffness * pow(stretch, spring->power); }
END
cat >model.c <<'END'
#include "spring.h"
double energy(const Spring* spring, int n, double rest[n][2], double by) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += stored(spring, by * (rest[i][1] - rest[i][0]));
  return sum;
}
Spring stiffer(Spring spring) { return (Spring){2 * spring.stiffness, spring.power}; }
END
cat >main.c <<'END'
#include <stdio.h>
#include "spring.h"
#include "out/model_derivatives.h"
int main(void) {
  Spring spring = {3, 2}, d_spring = {0, 0};
  double rest[] = {1, 3}, d_rest[2] = {0}, d_by = 0;
  const double value = energy_gradient(&spring, &d_spring, 1, 1, rest, d_rest, 2, 1, &d_by);
  printf("%g %g %g %g %g\n", value, d_spring.stiffness, d_rest[1], d_by, stored(&spring, 1));
}
END

expect_failure ebb export model.c spring.c --function stiffer -o out
expect_message "'stiffer' returns more than one number"
expect_no_files out

ebb export model.c spring.c --function energy -o out -- -std=c11
gcc -std=c99 -Wall -Wextra -Werror -pedantic -c main.c
gcc -std=c11 -Wall -Wextra -Werror -c out/model_exported.c out/spring_exported.c
expect_output '12 4 12 24 6' g++ out/model_derivatives.cpp ./*.o
