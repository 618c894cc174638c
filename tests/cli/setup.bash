# shellcheck shell=bash
# Sourced by each test here, whose one argument is the folder of ebb and ebb++. Moves to an empty temporary folder.
set -euo pipefail

PATH=$(cd "${1:?usage: $0 BIN_FOLDER}" && pwd):$PATH
clang_version=$(ebb --version | sed -E 's/.* on Clang ([0-9]+).*/\1/')
# shellcheck disable=SC2034 # The tests use it.
clang=${EBB_CXX:-clang++-$clang_version}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# write_model FILE [FACTOR [FIRST LINE]]: a program that prints FACTOR * x * x * y and its gradient at (2, 5).
write_model() {
  mkdir -p "$(dirname "$1")"
  cat >"$1" <<END
${3:-// A model.}
#include <ebb/ebb.h>

#include <cstdio>

double model(double x, double y) {
  return ${2:-1} * x * x * y;
}

int main() {
  const auto [dx, dy] = ebb::gradient<model>(2.0, 5.0);
  std::printf("%g %g %g\n", model(2, 5), dx, dy);
}
END
}

# compile_both_ways NAME [FLAG...]: compiles NAME.cpp to NAME.plugin.o, and with g++ to NAME.cli.o.
compile_both_ways() {
  local flags=(-std=c++17 -Wall -Wextra -Werror "${@:2}")
  ebb++ "${flags[@]}" -c "$1.cpp" -o "$1.plugin.o"
  ebb generate "$1.cpp" -o gen -- "${flags[@]}"
  g++ -I"$(ebb --include-path)" "${flags[@]}" -c "gen/$1.ebb.cpp" -o "$1.cli.o"
}

# expect_output TEXT COMPILER ARGUMENT...: builds a program, and checks what it prints.
expect_output() {
  local actual
  "${@:2}" -std=c++17 -Wall -Wextra -Werror -o program
  actual=$(./program)
  [[ $actual == "$1" ]] || fail "${*:2}: the program printed '$actual', not '$1'"
}

# expect_model FACTOR COMPILER ARGUMENT...
expect_model() { expect_output "$((20 * $1)) $((20 * $1)) $((4 * $1))" "${@:2}"; }

# expect_generated_model FACTOR FILE [FLAG...]
expect_generated_model() { expect_model "$1" g++ -I"$(ebb --include-path)" "${@:2}"; }

# expect_failure COMMAND...: it must fail without crashing. Its output is left in the file `messages`.
expect_failure() {
  local status=0
  "$@" >messages 2>&1 || status=$?
  ((status != 0)) || fail "$*: succeeded"
  if ((status > 125)) || grep -q 'Stack dump' messages; then fail "$*: crashed: $(cat messages)"; fi
}

expect_message() { grep -qF -- "$1" messages || fail "no '$1' in: $(cat messages)"; }

expect_no_files() { [[ -z $(ls -A "$1" 2>/dev/null) ]] || fail "$1 holds: $(ls -A "$1")"; }
