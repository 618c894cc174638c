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
