#!/usr/bin/env bash
# Headers beside the source are still found from the generated file, which is in another folder.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model src/model.cpp 'near * nested' $'#include "near.h"\n#include "parts/nested.h"'
mkdir src/parts
echo 'constexpr double near = 3;' >src/near.h
echo 'constexpr double nested = 2;' >src/parts/nested.h

ebb generate src/model.cpp -o out/gen -- -std=c++17
expect_generated_model 6 out/gen/model.ebb.cpp

# The depfile has Make generate again after an edit to a header, and only then.
ebb generate src/model.cpp -o out/gen --depfile out/model.d
printf 'out/gen/model.ebb.cpp:\n\tfalse\ninclude out/model.d\n' >Makefile
make --question || fail "the generated file is stale at once"
if make --question --what-if="$(realpath src/parts/nested.h)"; then fail "no dependency on the header"; fi
