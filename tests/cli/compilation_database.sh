#!/usr/bin/env bash
# -p takes each file's own flags from compile_commands.json, relative to the folder recorded there.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model src/a.cpp 'FACTOR * unit' '#include <unit.h>'
write_model src/b.cpp FACTOR
mkdir build include
echo 'constexpr double unit = 1;' >include/unit.h
cat >build/compile_commands.json <<END
[{"directory": "$PWD/build", "file": "../src/a.cpp",
  "command": "ccache g++ -std=c++17 -DFACTOR=3 -I../include -fipa-pta -fconcepts-diagnostics-depth=2 -fprofile-partial-training -mno-avx256-split-unaligned-load -Werror=missing-prototypes -Wlogical-op -MD -MF a.d -o a.o -c ../src/a.cpp"},
 {"directory": "$PWD/build", "file": "$PWD/src/b.cpp",
  "arguments": ["g++", "-std=c++17", "-DFACTOR=7", "-o", "b.o", "-c", "$PWD/src/b.cpp"]}]
END

ebb generate src/a.cpp src/b.cpp -o gen -p build
expect_generated_model 3 gen/a.ebb.cpp -DFACTOR=3 -Iinclude
expect_generated_model 7 gen/b.ebb.cpp -DFACTOR=7
[[ $(ls -A build) == compile_commands.json ]] || fail "the build folder was written to: $(ls -A build)"
