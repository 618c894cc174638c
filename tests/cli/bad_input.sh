#!/usr/bin/env bash
# Bad input gets a message that names the cause, and damages no file.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

refused() {
  local status=0
  ebb "${@:2}" >messages 2>&1 || status=$?
  ((status == 1)) || fail "ebb ${*:2}: the status is $status"
  expect_message "$1"
}

echo 'int a;' >a.cpp
echo 'int b;' >b.cpp
refused "see 'ebb --help'"
refused "Did you mean 'generate'" generat a.cpp
refused 'no source is given' generate -o gen
refused 'add -o <folder>' generate a.cpp
refused "cannot read 'absent.cpp': No such file" generate absent.cpp -o gen
refused "cannot read '.': Is a directory" generate . -o gen
refused "cannot read 'nowhere/compile_commands.json'" generate a.cpp -o gen -p nowhere
refused "would both be written to 'gen/a.ebb.cpp'" generate a.cpp ./a.cpp -o gen

database() {
  echo "$2" >compile_commands.json
  refused "$1" generate a.cpp -o gen -p .
}
database "cannot read './compile_commands.json'" ''
database "cannot read './compile_commands.json'" "[{\"directory\": \"$PWD\", \"file\": \"a.cpp\", \"command\": \"g++ -c a.cpp\"}, {"
database 'Missing key: "directory"' '[{"file": "a.cpp", "command": "g++ -c a.cpp"}]'
database "'a.cpp' is not in the compile_commands.json" '[]'
database "'/no/such/folder', which is not a folder" "[{\"directory\": \"/no/such/folder\", \"file\": \"$PWD/a.cpp\", \"command\": \"g++\"}]"
database 'is empty' "[{\"directory\": \"$PWD\", \"file\": \"a.cpp\", \"arguments\": []}]"
expect_no_files gen

refused "cannot create 'a.cpp/gen'" generate a.cpp -o a.cpp/gen

# Where one file cannot be written, no other is replaced.
mkdir -p gen/b.ebb.cpp
echo earlier >gen/a.ebb.cpp
refused "cannot write 'gen/b.ebb.cpp'" generate a.cpp b.cpp -o gen
[[ $(cat gen/a.ebb.cpp) == earlier && $(echo gen/*) == 'gen/a.ebb.cpp gen/b.ebb.cpp' ]] || fail "gen was changed"
