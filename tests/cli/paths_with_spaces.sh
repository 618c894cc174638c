#!/usr/bin/env bash
# Sources, output folders and flags may have spaces in them.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model 'my sources/my model.cpp' factor '#include <factor.h>'
mkdir 'my headers'
echo 'constexpr double factor = 3;' >'my headers/factor.h'

expect_model 3 ebb++ -I'my headers' 'my sources/my model.cpp'
ebb generate 'my sources/my model.cpp' -o 'my output' -- -std=c++17 -I'my headers'
expect_generated_model 3 'my output/my model.ebb.cpp' -I'my headers'
