#!/usr/bin/env bash
# Every pass has a test, and ebb-opt says where its input is wrong.
ir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
opt=$(cd "$1" && pwd)/ebb-opt
set -euo pipefail

for pass in $("$opt" --list); do
  [[ -f $ir/$pass.ir ]] || { echo "The pass '$pass' has no test." >&2 && exit 1; }
done

# rejects MESSAGE STATEMENT
rejects() {
  local said
  if said=$(printf 'function @f(f64) -> () { %%x: f64 ->\n  %s\n}\n' "$2" | "$opt" 2>&1) || [[ $said != *"$1"* ]]; then
    echo "Expected '$1', and got: $said" >&2 && exit 1
  fi
}

rejects "2:13: expected an operation" '%y: f64 = Square %x'
rejects "'%z' is not a value" '%y: f64 = Neg %z'
rejects "Neg does not take 'fused'" '%y: f64 = Neg %x fused'
rejects "'g' is not declared" 'Call @g'
rejects "Add has the wrong types" '%y: f64 = Add %x, 1'
rejects "Call has the wrong types" 'Call %x !ReleaseShadow'
