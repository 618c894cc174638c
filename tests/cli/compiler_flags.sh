#!/usr/bin/env bash
# Flags after -- reach the parser.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model model.cpp FACTOR
expect_failure ebb generate model.cpp -o gen -- -std=c++17
expect_message "undeclared identifier 'FACTOR'"

ebb generate model.cpp -o gen -- -std=c++17 -DFACTOR=3
expect_generated_model 3 gen/model.ebb.cpp -DFACTOR=3
