#!/usr/bin/env bash
# Threads that take gradients at once share nothing unguarded.
programs=$(cd "$(dirname "${BASH_SOURCE[0]}")/../programs" && pwd)
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

ebb++ -std=c++17 -w -g1 -fsanitize=thread "$programs/in_place_test.cpp" -lgtest_main -lgtest -o program
./program --gtest_filter='Threads.*' >messages
expect_message '[  PASSED  ] 1 test'
