#!/usr/bin/env bash
# A file with C++ errors gets Clang's messages and no others, and no output is written or changed.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp
ebb generate model.cpp -o gen -- -std=c++17
cp -r gen earlier

write_model model.cpp undeclared
diagnostics() { sed -En 's/.*(model\.cpp:[0-9]+:[0-9]+: )/\1/; /(error|warning|note): /p' messages; }
expect_failure "$clang" -std=c++17 -fsyntax-only -I"$(ebb --include-path)" model.cpp
expect_message "undeclared identifier 'undeclared'"
diagnostics >from_clang

expect_failure ebb++ -std=c++17 -c model.cpp
diagnostics | diff from_clang - || fail "the plugin's messages are not Clang's"

expect_failure ebb generate model.cpp -o gen -- -std=c++17
diagnostics | diff from_clang - || fail "the CLI's messages are not Clang's"
diff -r earlier gen || fail "earlier output was changed"

expect_failure ebb generate model.cpp -o fresh -- -std=c++17
expect_no_files fresh
