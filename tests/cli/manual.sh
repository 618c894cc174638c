#!/usr/bin/env bash
# Follows the manual: manual.sh BIN_FOLDER [PAGE...]
# A block of code whose first line is a comment that names a file is saved as that
# file. In a `console` block, each line after a $ is run, and must print what follows it; `...` stands for any text.
# Other C++ is compiled in the page's context, manual/PAGE.in, a paragraph at a time: in place of the line `//@ TEXT` if
# it holds that text, and otherwise at the end.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
source "$root/tests/cli/setup.bash"

PKG_CONFIG_PATH=$(ebb --library-path)/pkgconfig
export PKG_CONFIG_PATH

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
      elif [[ $block =~ ^(//|#)\ ([[:alnum:]_]+\.(cpp|c|h|txt)|Makefile)$'\n' ]]; then
        printf %s "$block" >"${BASH_REMATCH[2]}"
      elif [[ $language == cpp: ]]; then
        printf '%s\n' "$block" >>fragments
      fi
      language=''
    fi
  done 3<"$page"
}

compile_fragments() {
  awk 'FNR == NR { if (is_blank && /^[^ ]/) ++count; is_blank = $0 == ""; text[count + 0] = text[count + 0] $0 "\n"; next }
       !/^\/\/@ / { print; next }
       { for (i = 0; i <= count && !index(text[i], substr($0, 5)); ++i);
         print i <= count ? text[i] : "#error no paragraph holds this: " $0; text[i] = "" }
       END { for (i = 0; i <= count; ++i) print text[i] }' fragments "$1" >fragments.cpp
  ebb++ -std=c++17 -fsyntax-only -isystem /usr/include/eigen3 fragments.cpp || fail "$page has code that does not compile"
}

pages=("${@:2}")
((${#pages[@]})) || pages=(README.md "$root"/docs/*.md)
for page in "${pages[@]}"; do
  name=$(basename "$page" .md)
  [[ $page == /* ]] || page=$root/$page
  mkdir "$scratch/$name"
  cd "$scratch/$name"
  follow
  [[ ! -f fragments || ! -f $root/tests/cli/manual/$name.in ]] || compile_fragments "$root/tests/cli/manual/$name.in"
done
