#!/usr/bin/env bash
# An error of Ebb's own also fails the CLI, and leaves no output.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp 'elsewhere(x)' 'double elsewhere(double);'
expect_failure ebb generate model.cpp -o gen -- -std=c++17
expect_message 'model.cpp:7:10: error: expression is not differentiable'
expect_no_files gen
