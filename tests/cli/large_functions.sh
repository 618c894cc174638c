#!/usr/bin/env bash
# Long expressions, long chains of branches and deep trees of calls give code in proportion, and nesting past the limit
# is refused.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model long.cpp "$(printf 'x * x * y + %.0s' {1..1499}) 1"
expect_model 1500 ebb++ long.cpp

# expect_lines MOST FILE: the code that is generated for it has no more lines than that, and gives the derivative.
expect_lines() {
  ebb generate "$2" -o generated
  local generated=generated/${2%.cpp}.ebb.cpp
  (($(wc -l <"$generated") <= $1)) || fail "$2: more than $1 lines are generated"
  expect_generated_model 1 "$generated"
}

chain=$(for i in {300..1}; do printf 'if (x > %d) y *= x - %d; else ' "$i" "$i"; done)
write_model chain.cpp 'chain(x, y) / ((x - 1) * y)' "double chain(double x, double y) { $chain y = 0; return y; }"
expect_lines 30000 chain.cpp

tree=$(for i in {1..40}; do echo "double g$i(double a, double b) { return a > b ? g$((i - 1))(a, b) : g$((i - 1))(b, a); }"; done)
write_model tree.cpp 'g40(x, y) / (x * y)' "double g0(double a, double b) { return a * b; } $tree"
expect_lines 30000 tree.cpp

choices=$(for i in {1..1100}; do printf 'x < %d ? x / y : ' "$i"; done)
write_model deep.cpp "($choices 0)"
expect_failure ebb++ -fsyntax-only deep.cpp
expect_message 'nested more than 1000 blocks deep'
