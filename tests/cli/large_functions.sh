#!/usr/bin/env bash
# A long expression is differentiated, and nesting past the limit is refused. Neither crashes the compiler.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model long.cpp "$(printf 'x * x * y + %.0s' {1..1499}) 1"
expect_model 1500 ebb++ long.cpp

chain=$(for i in {1..1100}; do printf 'if (x < %d) y *= x; else ' "$i"; done)
write_model deep.cpp 'chain(x, y)' "double chain(double x, double y) { $chain y = 0; return y; }"
expect_failure ebb++ -fsyntax-only deep.cpp
expect_message 'nested more than 1000 blocks deep'
