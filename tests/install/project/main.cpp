#include <cstdio>

#include "drag.h"

double power(double speed) { return speed * drag(speed); }

int main() { std::printf("%g %s\n", ebb::gradient<power>(2.0), UNIT); }
