#!/usr/bin/env bash
# Headers beside the source are still found from the generated file, which is in another folder.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model src/model.cpp 'near * nested' $'#include "near.h"\n#include "parts/nested.h"'
mkdir src/parts
echo 'constexpr double near = 3;' >src/near.h
echo 'constexpr double nested = 2;' >src/parts/nested.h

ebb generate src/model.cpp -o out/gen -- -std=c++17
expect_generated_model 6 out/gen/model.ebb.cpp
