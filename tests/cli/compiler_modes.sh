#!/usr/bin/env bash
# The plugin works under the flags that build systems add.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp

ebb++ -std=c++17 -E model.cpp -o preprocessed.ii
expect_model 1 ebb++ -Wno-everything preprocessed.ii

expect_model 1 ebb++ -g -O2 -flto -fuse-ld=lld -MD -MF model.d model.cpp
grep -q ebb/ebb.h model.d || fail "no dependency on the header"
if grep -q '<ebb>' model.d; then fail "a dependency on the generated text"; fi

cat >all.h <<'END'
#include <ebb/ebb.h>
[[differentiable]] inline double cube(double x) { return x * x * x; }
inline double slope(double x) { return ebb::gradient<cube>(x); }
END
write_model uses_header.cpp 'ebb::without_derivative(slope(1))'
ebb++ -std=c++17 -x c++-header all.h -o all.pch
expect_model 3 ebb++ -include-pch all.pch uses_header.cpp

# A file that does not use Ebb compiles to the same object.
echo 'double twice(double x) { return 2 * x; }' >plain.cpp
for language in c c++; do
  ebb++ -x "$language" -c plain.cpp -o with.o
  "$clang" -x "$language" -c plain.cpp -o without.o
  cmp with.o without.o || fail "the plugin changed a file that does not use Ebb"
done
