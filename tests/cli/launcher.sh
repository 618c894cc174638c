#!/usr/bin/env bash
# `ebb compile` stands before any compiler, and leaves a depfile that names what the object was made from.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

folder='a "quoted" #1 $ 100%'
write_model "$folder/model.cpp" 'factor * EXTRA' $'#include "factor.h"\n#if !__has_include("factor.h")\n#error\n#endif'
echo 'constexpr double factor = 3;' >"$folder/factor.h"
printf '#ifndef EXTRA\n#define EXTRA 2\n#endif\n#include <ebb/ebb.h>\n' >forced.h
mkdir objects
ebb compile --launcher env -- g++ -Wall -Wextra -Werror -include forced.h -MMD -MP -c "$folder/model.cpp" -o objects/model.o
expect_model 6 g++ objects/model.o
[[ -f objects/model.ebb.cpp ]] || fail "the generated file was not kept"
grep -qF '\#1\ $$\ 100%/model.cpp' objects/model.d || fail "no dependency on the source: $(cat objects/model.d)"
if grep -q model.ebb.cpp objects/model.d; then fail "a dependency on the generated file"; fi

# Arguments are evaluated in the order of the compiler that is run.
cat >order.cpp <<'END'
#include <ebb/ebb.h>

#include <cstdio>

double next(double& x) { return x *= x; }
double first(double a, double /*b*/) { return a; }
double model(double x) { return first(next(x), next(x)); }
int main() { std::printf("%d\n", ebb::value_and_gradient<model>(3.0).first == model(3)); }
END
expect_output 1 ebb compile -- g++ order.cpp
expect_output 1 ebb compile -- "$clang" order.cpp

# A source that does not include Ebb goes to the compiler untouched, even if Clang could not parse it.
echo 'int main() { return __builtin_has_attribute(main, cold); }' >plain.cpp
ebb compile -- g++ -c plain.cpp
expect_no_files plain.ebb.cpp

write_model broken.cpp 'elsewhere(x)' 'double elsewhere(double);'
expect_failure ebb compile -- g++ -c broken.cpp
expect_message 'expression is not differentiable'
expect_no_files broken.o
expect_failure ebb compile -- no-such-compiler -c broken.cpp
expect_message "cannot run 'no-such-compiler'"

# Ebb reads the headers and the macros that the compiler does, whoever adds them.
mkdir wrapped other listed
echo 'constexpr double scale = 3;' >wrapped/scale.h
echo 'constexpr double scale = 7;' >other/scale.h
echo '#define OFFSET 1' >offset.h
echo 'constexpr double listed = 1;' >listed/listed.h
write_model added.cpp '(scale * TWICE + OFFSET + SPECIFIED + listed)' $'#include <scale.h>\n#include <listed.h>'
printf '*cpp:\n+ -DSPECIFIED=2\n\n' >added.specs
cat >wrapper <<'END'
#!/bin/sh
CPATH=listed exec g++ -Iwrapped -DTWICE=2 -include offset.h -specs=added.specs "$@"
END
chmod +x wrapper
expect_model 10 ebb compile -- ./wrapper -Iother -mtune=intel added.cpp
echo "[{\"directory\": \"$PWD\", \"file\": \"added.cpp\", \"command\": \"./wrapper -Iother -c added.cpp\"}]" >compile_commands.json
ebb generate added.cpp -o gen -p .
expect_model 10 ./wrapper -I"$(ebb --include-path)" gen/added.ebb.cpp

# No source is passed over in silence.
expect_failure ebb compile -- g++ -march=nano -c order.cpp
expect_message "unknown target CPU 'nano'"
ebb compile -- g++ -march=nano -c plain.cpp
ebb compile -- g++ -xc++ -c - -o piped.o <plain.cpp 2>messages
expect_message "'-' is not differentiated"
