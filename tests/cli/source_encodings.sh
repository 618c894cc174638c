#!/usr/bin/env bash
# CRLF line ends, a byte-order mark, names that are not ASCII and a last line that is an unended comment change no number.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

write_model unix.cpp
sed 's/$/\r/' unix.cpp >crlf.cpp
printf '\xef\xbb\xbf' | cat - unix.cpp >marked.cpp
printf '// The end' | cat unix.cpp - >unended.cpp
sed 's/model/modèle/g; s/\bx\b/θ/g; s|y;|y;  // ½ × \\ 模型|' unix.cpp >模型.cpp

for name in crlf marked unended 模型; do
  expect_model 1 ebb++ "$name.cpp"
  ebb generate "$name.cpp" -o gen -- -std=c++17
  expect_generated_model 1 "gen/$name.ebb.cpp"
done
