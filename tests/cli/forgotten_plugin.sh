#!/usr/bin/env bash
# A build that runs neither the plugin nor the CLI is told of both.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp
for compiler in g++ "$clang"; do
  for level in -O0 -O2; do
    expect_failure "$compiler" -std=c++17 "$level" -I"$(ebb --include-path)" model.cpp -o program
    expect_message -fplugin
    expect_message 'ebb generate'
  done
done
