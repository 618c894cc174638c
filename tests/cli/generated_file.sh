#!/usr/bin/env bash
# The output is the source followed by generated code, is the same every time, and suits either compiler.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp
cp model.cpp original
ebb generate model.cpp -o new/folder/
cp new/folder/model.ebb.cpp first
ebb generate model.cpp -o new/folder/
cmp model.cpp original || fail "the source was changed"
cmp new/folder/model.ebb.cpp first || fail "two runs differ"
grep -q '// Pullback of model' new/folder/model.ebb.cpp || fail "the pullback is not labelled"
expect_generated_model 1 new/folder/model.ebb.cpp
expect_model 1 "$clang" -I"$(ebb --include-path)" new/folder/model.ebb.cpp

ebb generate model.cpp -o plain --no-optimise
expect_generated_model 1 plain/model.ebb.cpp

sed -E 's/(#if EBB_VERSION != )[0-9]+/\11/' first >older.ebb.cpp
expect_failure g++ -std=c++17 -I"$(ebb --include-path)" -fsyntax-only older.ebb.cpp
expect_message regenerate
