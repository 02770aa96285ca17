#!/usr/bin/env bash
# tidy.sh HEADER FILE...: runs clang-tidy on the files as one. HEADER is the one that the build precompiles for them.
# The flags are given here because the build's own name GCC's compilation of that header.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/toolchain.sh
source "$root/tools/toolchain.sh"
find_clang_flags
# The build reports the usual warnings. GCC has no thread-safety analysis, so that one runs here.
flags=("${clang_flags[@]}" -Wno-everything -Wthread-safety)
store=$CCACHE_DIR/../tidy
mkdir -p "$store"
cd "$root"
precompiled=$1
shift

# A place in the user's cache folder, named for the tools, the settings and the given files.
place_for() {
  local tools="$MEMOOR_CLANG_TIDY ${clang_flags[*]}"
  echo "$store/$({ echo "$tools" && cat .clang-tidy tools/tidy.sh "$@" 2>/dev/null || true; } | checksum)"
}

read -ra inputs <<<"$("$MEMOOR_CXX" -MM -MG -nostdinc -I src -I tests "${@#"$root/"}" 2>/dev/null | tr '\\\n' ' ')"
passed=$(place_for "${inputs[@]}")
[[ ${#inputs[@]} -lt 2 || ! -e $passed ]] || exit 0

header=$(place_for "$precompiled").hpp
(
  take_lock "$header.lock"
  if [[ ! -e $header.pch ]]; then
    cp "$precompiled" "$header"
    "${MEMOOR_CLANG_TIDY%-tidy}" --no-default-config "${flags[@]}" -fpch-instantiate-templates -x c++-header "$header" -o "$header.pch"
  fi
)

flags+=(-I "$root/src" -I "$root/tests" -include-pch "$header.pch")
for file in "${@:2}"; do flags+=(-include "$file"); done
"$MEMOOR_CLANG_TIDY" --quiet "$1" -- "${flags[@]}"
touch "$passed"
