#!/usr/bin/env bash
# Follows each page of the manual. A block of code whose first line is a comment that names a file is saved as that
# file. In a `console` block, each line after a $ is run, and must print what follows it; `...` stands for any text.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/tests/cli/setup.bash"

CMAKE_PREFIX_PATH=$(dirname "$(ebb --include-path)")
export CMAKE_PREFIX_PATH PKG_CONFIG_PATH=$CMAKE_PREFIX_PATH/lib/pkgconfig

# A command may fail only where the page shows an error.
run_command() {
  local printed pattern status=0
  printed=$(bash -c "$1" 2>&1) || status=$?
  pattern=$(sed 's/[][*?\\()]/\\&/g; s/\.\.\./*/g' <<<"$2")
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $printed == $pattern && ($status == 0 || $2 == *error*) ]] || fail "$page: '$1' gave status $status, and:"$'\n'"$printed"
}

run_session() {
  local line command='' expected=''
  while IFS= read -r line; do
    if [[ $line == '$ '* ]]; then
      [[ -z $command ]] || run_command "$command" "$expected"
      command=${line#'$ '} expected=''
    else
      expected+=$line$'\n'
    fi
  done <<<"$1"$'\n$ '
}

follow() {
  local line language='' block=''
  while IFS= read -r line <&3; do
    if [[ -z $language ]]; then
      [[ $line != '```'* ]] || language=${line#'```'}: block=''
    elif [[ $line != '```' ]]; then
      block+=$line$'\n'
    else
      if [[ $language == console: ]]; then
        run_session "$block"
      elif [[ $block =~ ^(//|#)\ ([[:alnum:]_]+\.(cpp|h|txt)|Makefile)$'\n' ]]; then
        printf %s "$block" >"${BASH_REMATCH[2]}"
      fi
      language=''
    fi
  done 3<"$page"
}

for page in "$root/README.md" "$root"/docs/*.md; do
  mkdir "$(basename "$page")"
  (cd "$(basename "$page")" && follow)
done
