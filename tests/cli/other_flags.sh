#!/usr/bin/env bash
# A generated file does not compile with flags under which its source would be another program.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >settings.h <<'END'
#ifndef SETTINGS_H
#define SETTINGS_H
#ifndef OFFSET
#define OFFSET 0
#endif
#if DOUBLED and not defined(PLAIN)
constexpr int scale = 2;
#else
constexpr int scale = 1;
#endif
#endif
END
write_model model.cpp '(FACTOR * scale + OFFSET)' '#include "settings.h"'
ebb generate model.cpp -o gen -- -std=c++17 -DFACTOR=3 -DUNUSED=1
expect_generated_model 3 gen/model.ebb.cpp -DFACTOR=3 -DNDEBUG -O2

for flags in -DFACTOR=4 '-DFACTOR=3 '{-DOFFSET=1,-DDOUBLED,-D_GLIBCXX_DEBUG,-fshort-enums,-fpack-struct=4}; do
  read -ra words <<<"$flags"
  expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only "${words[@]}" gen/model.ebb.cpp
  expect_message 'regenerate this file with the flags that compile it'
done

ebb generate model.cpp -o gen -- -std=c++17 '-DFACTOR=(1 + 2)'
expect_generated_model 3 gen/model.ebb.cpp '-DFACTOR=(1 + 2)'
expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only '-DFACTOR=(1 + 3)' gen/model.ebb.cpp
expect_message 'FACTOR is not as it was'

# So is a string, a macro that names another, and one with arguments.
write_model named.cpp '(sizeof(TEXT) * CHOSEN * APPLY(1))' 'constexpr int ONE = 1, TWO = 2;'
named=('-DTEXT="a\n"' -DCHOSEN=ONE '-DAPPLY(x)=x')
ebb generate named.cpp -o gen -- -std=c++17 "${named[@]}"
expect_generated_model 3 gen/named.ebb.cpp "${named[@]}"
expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only '-DTEXT="a"' -DCHOSEN=TWO '-DAPPLY(x)=-x' gen/named.ebb.cpp
for name in TEXT CHOSEN APPLY; do expect_message "$name is not as it was"; done

# The compiler names a header that is edited afterwards. None of a header's text goes into the program.
echo 'constexpr double factor = 2;  // a secret' >edited.h
write_model edited.cpp factor '#include "edited.h"'
ebb generate edited.cpp -o gen -- -std=c++17
g++ -std=c++17 -Werror -I"$(ebb --include-path)" -c gen/edited.ebb.cpp -o edited.o
if grep -q 'a secret' edited.o; then fail "the header is in the object"; fi
sed -i s/2/3/ edited.h
touch -d '2 seconds' edited.h
expect_failure g++ -std=c++17 -Werror -I"$(ebb --include-path)" -fsyntax-only gen/edited.ebb.cpp
expect_message "edited.h"
expect_message "was edited after 'ebb generate' read it"

# A reserved macro may differ, but not so as to move a field.
cat >padded.h <<'END'
struct Settings {
#ifdef __OPTIMIZE__
  long padding = 0;
#endif
  int factor = 3;
};
inline Settings settings;
END
write_model padded.cpp settings.factor '#include "padded.h"'
ebb generate padded.cpp -o gen -- -std=c++17
expect_generated_model 3 gen/padded.ebb.cpp
expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only -O2 gen/padded.ebb.cpp
expect_message 'the layout of a class is not as it was'

# Nor may the compiler choose other code, in a function, a constant or a macro.
for choice in 'inline int factor() {\n#ifdef __clang__\n  return 2;\n#else\n  return 3;\n#endif\n}' \
  'inline int factor() {\n  int k = 2;\n#if defined(NEVER)\n#elif !defined(__clang__)\n  ++k;\n#endif\n  return k;\n}' \
  '#ifndef __clang__\nconstexpr int k = 3;\n#else\nconstexpr int k = 2;\n#endif\nconstexpr int j = k;\n#define factor() j' \
  '#if __GNUC__ > 5\n#define factor() 3\n#else\n#define factor() 2\n#endif'; do
  printf '%b\n' "$choice" >chosen.h
  write_model chosen.cpp 'factor()' '#include "chosen.h"'
  ebb generate chosen.cpp -o gen -- -std=c++17
  expect_model 2 "$clang" -I"$(ebb --include-path)" gen/chosen.ebb.cpp
  expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only gen/chosen.ebb.cpp
  expect_message 'this compiler takes another branch than the one that was differentiated'
done

# Nor in a header that is included with <>, by any of these ways.
mkdir library
echo 'constexpr int included = 1;' | tee library/for_clang.h >library/for_gcc.h
cat >library/ways.h <<'END'
#ifdef __clang__
using Real = double;
#else
using Real = int;
#endif
#ifdef __clang__
#include <for_clang.h>
#else
#include <for_gcc.h>
#endif
#ifndef __clang__
#define PASSING
#endif
#ifdef PASSING
constexpr int passed = 2;
#else
constexpr int passed = 1;
#endif
#undef PASSING
#ifndef __clang__
#define PRESET 2
#endif
#ifndef PRESET
#define PRESET 1
#endif
template <class T>
T overloaded(T) { return 1; }
#ifndef __clang__
inline int overloaded(int) { return 2; }
#endif
END
write_model ways.cpp '(Real(1.5) * included * passed * PRESET * overloaded(1) * __GNUC__)' '#include <ways.h>'
ebb generate ways.cpp -o gen -- -std=c++17 -isystem library
expect_model 6 "$clang" -I"$(ebb --include-path)" -isystem library gen/ways.ebb.cpp
expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -isystem library -fsyntax-only gen/ways.ebb.cpp
for line in 1 6 11 20 28; do expect_message "ways.h:$line: this compiler takes another branch"; done
expect_message '__GNUC__ was 4'

# It may choose advice, and code that no derivative is made from.
cat >advised.h <<'END'
#ifdef __clang__
#define INLINE __attribute__((always_inline))
inline const char* compiler() { return "Clang"; }
#else
#define INLINE
inline const char* compiler() { return "GCC"; }
#endif
INLINE inline int factor() {
  int sum = 0;
#ifdef __clang__
#pragma clang loop unroll(full)
#else
#pragma GCC unroll 3
#endif
  for (int i = 0; i < 3; ++i) sum += i;
#if defined(__GNUC__) || defined(__clang__)
  return sum;
#endif
}
END
write_model advised.cpp 'factor()' '#include "advised.h"'
ebb generate advised.cpp -o gen -- -std=c++17
expect_generated_model 3 gen/advised.ebb.cpp
