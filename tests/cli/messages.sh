#!/usr/bin/env bash
# What -verify cannot see of Ebb's messages: the fix-it, and the flags that control the warning.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp 'elsewhere(x)' 'double elsewhere(double);'
expect_failure ebb++ -std=c++17 -fsyntax-only -fdiagnostics-parseable-fixits model.cpp
expect_message 'fix-it:"model.cpp":{1:1-1:1}:"[[differentiable]] "'

write_model constant.cpp '1; return 1'
expect_failure ebb++ -std=c++17 -fsyntax-only -Werror constant.cpp
expect_message 'does not depend on any differentiated argument'
ebb++ -std=c++17 -fsyntax-only -Werror -Wno-user-defined-warnings constant.cpp

expect_failure ebb++ -fsyntax-only -fplugin-arg-ebb-fast model.cpp
expect_message "unknown option 'fast'"

ebb --help >messages
expect_message generate
expect_message --plugin-path

write_model loop.cpp '1; for (int i = 0; i < x; ++i) y *= y; return 1'
sed -i 's/return 1;//' loop.cpp
ebb explain loop.cpp 2>messages
expect_message 'remark: this loop: '
expect_no_files loop.ebb.cpp
