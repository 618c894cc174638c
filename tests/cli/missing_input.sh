#!/usr/bin/env bash
# A source or a compilation database that is not there is named in the error.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

expect_failure ebb generate absent.cpp -o gen
expect_message absent.cpp

write_model model.cpp
expect_failure ebb generate model.cpp -o gen -p nowhere
expect_message nowhere
expect_no_files gen
