# shellcheck shell=bash
# What the test runners share: the ways of compiling a source through Ebb, and the loop that reports on each file.
set -euo pipefail

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(realpath -m "${EBB_BUILD_DIR:-$tests/../build}")
bin=$build/bin
export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}

configurations='  unoptimised   the plugin without its optional passes, at -O0, under ASan and UBSan
  plugin        the plugin at -O0, under ASan and UBSan
  plugin-O2     the plugin at -O2
  cli           ebb generate, then g++ at -O0, under ASan and UBSan
  cli-O0        ebb generate, then g++ at -O0
  cli-O2        ebb generate, then g++ at -O2'

common_flags=(-std=c++17 -Wall -Wextra -Werror)

# Whether the headers that tests/precompile left in the folder EBB_PRECOMPILED may be read before this source. Its own
# flags, or a directive above one of its includes, could change what they mean. And g++ does not precompile the pragma
# that lets it pass over a mark in its scoped spelling.
suits_precompiled() {
  [[ -n ${EBB_PRECOMPILED:-} ]] && awk '
    /^\/\/ flags:/ || /\[\[ebb::/ || (/^ *# *include/ && has_directive) { differs = 1 }
    /^ *# *(define|undef|pragma)/ { has_directive = 1 }
    /^#include <ebb\/ebb.h>/ { has_ebb = 1 }
    END { exit differs || !has_ebb }' "$1"
}

# compile_through plugin|cli SOURCE OBJECT [FLAG...]: the CLI's output is left beside the object.
compile_through() {
  local driver=$1 source=$2 object=$3 for_clang=() for_gcc=()
  shift 3
  if suits_precompiled "$source"; then
    for_clang=(-include-pch "$EBB_PRECOMPILED/headers.pch")
    for_gcc=(-DEBB_GENERATED=1 -Winvalid-pch -include "$EBB_PRECOMPILED/headers.h")
  fi
  if [[ $driver == plugin && -n ${EBB_READ_BACK:-} ]]; then
    "$bin/ebb++" "$@" "${for_clang[@]}" -fplugin-arg-ebb-print-ir -c "$source" -o "$object" 2>"$object.ir" ||
      { grep -A 5 error "$object.ir" >&2 && false; } || return
    reads_back "$object.ir"
  elif [[ $driver == plugin ]]; then
    "$bin/ebb++" "$@" "${for_clang[@]}" -c "$source" -o "$object"
  else
    local generated=${object%.o}.generated
    "$bin/ebb" generate "$source" -o "$generated" -- "$@" &&
      g++ -I"$("$bin/ebb" --include-path)" "$@" "${for_gcc[@]}" -c "$generated/$(basename "$source" .cpp).ebb.cpp" -o "$object"
  fi
}

# link_through plugin|cli ARGUMENT...
link_through() {
  local libraries
  if [[ $1 == plugin ]]; then
    "$bin/ebb++" -fuse-ld=lld "${@:2}"
  elif libraries=$("$bin/ebb" --library-path) && [[ -e $libraries/libebb_tensor.so ]]; then
    g++ "${@:2}" -L"$libraries" -Wl,-rpath,"$libraries" -Wl,--as-needed -lebb_tensor
  else
    g++ "${@:2}"
  fi
}

# Whether parsing the IR in the file, and printing it, changes nothing but its comments.
reads_back() { diff <(grep -v '^// ' "$1") <("$bin/ebb-opt" "$1" | grep -v '^// '); }

# Compiles a source that does not use Ebb, and so need not be compiled again when Ebb changes.
compile_plain() { ccache g++ "${common_flags[@]}" -O2 -c "$@"; }

# Sets `flags` to the flags that every test has, and then those on the source's `// flags:` line. EBB_EIGEN names
# the folder of another Eigen than the system's.
read_flags() {
  read -ra flags <<<"${common_flags[*]} ${EBB_EIGEN:+-I$EBB_EIGEN -Wno-deprecated-declarations} $(sed -n 's|^// flags:||p' "$1" | tr '\r\n' '  ')"
}

# Sets `driver` and `options` to those of a configuration.
read_configuration() {
  local configuration=$1
  local sanitizers=(-g1 '-fsanitize=address,undefined' -fno-sanitize-recover=all)
  driver=plugin
  case $configuration in
    unoptimised) options=(-O0 "${sanitizers[@]}" -fplugin-arg-ebb-no-optimise) ;;
    plugin) options=(-O0 "${sanitizers[@]}") ;;
    plugin-O2) options=(-O2) ;;
    cli) options=(-O0 "${sanitizers[@]}") driver=cli ;;
    cli-O0) options=(-O0) driver=cli ;;
    cli-O2) options=(-O2) driver=cli ;;
    *)
      printf 'Unknown configuration %s. There are:\n%s\n' "$configuration" "$configurations" >&2
      exit 2
      ;;
  esac
}

# build_program CONFIGURATION SOURCE PROGRAM [LINKER INPUT...]
build_program() {
  local source=$2 program=$3 driver flags options libraries
  read_configuration "$1"
  shift 3
  read_flags "$source"
  read -ra libraries <<<"$(sed -n 's|^// libraries:||p' "$source")"
  compile_through "$driver" "$source" "$program.o" "${options[@]}" "${flags[@]}" &&
    link_through "$driver" -w "${options[@]}" "$program.o" "$@" "${flags[@]}" "${libraries[@]}" -pthread -o "$program"
}

# run_configured CONFIGURATION|all FILE...: calls the runner's `check CONFIGURATION FILE FOLDER` on each file, with an
# empty folder that is kept if the check fails, or if EBB_KEEP is set.
run_configured() {
  if (($# < 2)); then
    printf 'usage: %s CONFIGURATION FILE...\n\n%s\n  all           each of these\n' "$0" "$configurations" >&2
    exit 2
  fi
  local chosen=$1 configuration file work status=0
  shift
  [[ $chosen != all ]] || chosen=$(awk '{ print $1 }' <<<"$configurations")
  for file in "$@"; do
    for configuration in $chosen; do
      if [[ $configuration == cli* ]] && grep -qsx '// plugin only' "$file"; then
        echo "SKIP $configuration $file (plugin only)"
        continue
      fi
      work=$build/tests/work/$(basename "$(dirname "$file")")-$(basename "$file" .cpp)-$configuration
      rm -rf "$work"
      mkdir -p "$work"
      if check "$configuration" "$file" "$work"; then
        echo "PASS $configuration $file"
        [[ -n ${EBB_KEEP:-} ]] || rm -rf "$work"
      else
        echo "FAIL $configuration $file (its files are in $work)"
        status=1
      fi
    done
  done
  return "$status"
}
