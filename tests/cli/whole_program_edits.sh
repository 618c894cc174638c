#!/usr/bin/env bash
# After an edit, a whole program has the new derivative, and only what the edit affects is made again.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

mkdir 'the library'
echo '#define FACTOR 2' >'the library/factor.h'
printf '#include "factor.h"\ndouble scale(double x) { return FACTOR * x; }\n' >'the library/scale.c'
echo 'int unrelated(void) { return 1; }' >'the library/unrelated.c'
cat >main.cpp <<'END'
#include <ebb/ebb.h>
#include <cstdio>
extern "C" double scale(double x);
extern "C" int unrelated();
int main() { std::printf("%g %d\n", ebb::gradient<scale>(1.0), unrelated()); }
END
ebb compile --whole-program -- g++ -c main.cpp

expect_after_build() {
  (cd 'the library' && ebb compile --whole-program -- gcc -c scale.c unrelated.c && ar rc libscale.a ./*.o)
  ebb compile --whole-program -- g++ main.o -L 'the library' -l scale -o app
  [[ $(./app) == "$1" ]] || fail "the program printed '$(./app)', not '$1'"
}

expect_after_build '2 1'
touch built
sed -i s/1/7/ 'the library/unrelated.c'
expect_after_build '2 7'
[[ ! app.ebb/manifest -nt built ]] || fail "the derivative was made again after an edit that it does not reach"
sed -i s/2/3/ 'the library/factor.h'
expect_after_build '3 7'
