#!/usr/bin/env bash
# An export that cannot be made says why, and writes nothing.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

cat >model.cpp <<'END'
double elsewhere(double);
double calls_out(double x) { return elsewhere(x); }
double plain(double x, int n) { return x * n; }
template <class T>
T generic(T x) { return x; }
END

refused() {
  expect_failure ebb export model.cpp -o out "${@:2}"
  expect_message "$1"
  expect_no_files out
}
refused 'there is nothing to export'
refused "no source defines a function named 'absent'" --function absent
refused "'plain' has no parameter 'n' that can be differentiated" --function 'plain(n)'
refused "'generic' is a template" --function generic
refused 'model.cpp:2:37: error: expression is not differentiable' --function calls_out
mkdir other
cp model.cpp other
refused "would both be written to 'out/model_derivatives.cpp'" other/model.cpp
