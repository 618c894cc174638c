#!/usr/bin/env bash
# What Ebb says of itself, and of headers or a Clang that are not its own.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

ebb --version | grep -qE '^ebb [0-9.]+, on Clang [0-9.]+$' || fail "the version is: $(ebb --version)"
ebb export --help >messages
expect_message --check

ebb rules >messages
grep -qE '^std::sin\(T\) +ebb/derivatives/trigonometric.h:[0-9]+$' messages || fail "no rule for sin in: $(cat messages)"
expect_message max_pool

cat >own.cpp <<'END'
#include <ebb/ebb.h>
double drag(double speed);
[[derivative_of(drag)]] auto rule(double speed) { return ebb::with_pullback(speed, [](double v) { return v; }); }
END
ebb rules own.cpp >messages
grep -qE '^drag\(double\) +.*own.cpp:3$' messages || fail "the source's own rule is not listed"

cp -rL "$(ebb --include-path)" other
sed -Ei 's/(define EBB_VERSION) [0-9]+/\1 1/' other/ebb/version.h
expect_failure "$clang" -fplugin="$(ebb --plugin-path)" -Iother -fsyntax-only own.cpp
expect_message 'these headers are of another version of Ebb'

# A distribution may have only the one Clang.
other=$((clang_version == 19 ? 22 : 19))
if command -v "clang++-$other" >/dev/null; then
  expect_failure "clang++-$other" -fplugin="$(ebb --plugin-path)" -I"$(ebb --include-path)" -fsyntax-only own.cpp
  expect_message "this plugin was built for Clang $clang_version, but Clang $other is loading it"
fi
