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
