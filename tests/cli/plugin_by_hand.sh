#!/usr/bin/env bash
# The paths that ebb prints are all that a plain Clang needs.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp
expect_model 1 "$clang" -fplugin="$(ebb --plugin-path)" -I"$(ebb --include-path)" model.cpp
