#!/usr/bin/env bash
# Builds tests/whole/project with ebb_differentiate(app WHOLE_PROGRAM), under g++ and under Ebb's Clang.
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../whole/project" && pwd)
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cp -r "$project" 'my project'

build() {
  cmake --build "$1" >log 2>&1 || fail "$1: $(cat log)"
  [[ $("$1/app") == "done" ]] || fail "$1: $("$1/app")"
}

for compilers in "gcc g++" "clang-$clang_version clang++-$clang_version"; do
  read -r c cxx <<<"$compilers"
  cmake -S 'my project' -B "$c" -G Ninja -DCMAKE_C_COMPILER="$c" -DCMAKE_CXX_COMPILER="$cxx" >log 2>&1 || fail "$(cat log)"
  build "$c"
done
