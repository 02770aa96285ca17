#!/usr/bin/env bash
# tidy.sh HEADER FILE...: runs clang-tidy on the files as one. HEADER is the one that the build precompiles for them.
# The flags are given here because the build's own name GCC's compilation of that header.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
sysroots=("$MEMOOR_TOOLCHAIN"/*-conda-linux-gnu/sysroot)
compilers=("$MEMOOR_TOOLCHAIN"/lib/gcc/*/*/include/c++)
flags=(-std=gnu++23 -w --sysroot="${sysroots[0]}" --gcc-install-dir="${compilers[0]%/include/c++}"
  -isystem "$MEMOOR_TOOLCHAIN/include")
store=$CCACHE_DIR/../tidy
mkdir -p "$store"
cd "$root"
precompiled=$1
shift

# A place in the user's cache folder, named for the tools, the settings and the given files.
place_for() {
  local hash
  hash=$({ echo "$MEMOOR_CLANG_TIDY $MEMOOR_TOOLCHAIN" && cat .clang-tidy tools/tidy.sh "$@" 2>/dev/null || true; } | sha256sum)
  echo "$store/${hash%% *}"
}

read -ra inputs <<<"$("$MEMOOR_TOOLCHAIN/bin/c++" -MM -MG -nostdinc -I src -I tests "${@#"$root/"}" 2>/dev/null | tr '\\\n' ' ')"
passed=$(place_for "${inputs[@]}")
[[ ${#inputs[@]} -lt 2 || ! -e $passed ]] || exit 0

header=$(place_for "$precompiled").hpp
(
  flock 9
  if [[ ! -e $header.pch ]]; then
    cp "$precompiled" "$header"
    "${MEMOOR_CLANG_TIDY%-tidy}" --no-default-config "${flags[@]}" -fpch-instantiate-templates -x c++-header "$header" -o "$header.pch"
  fi
) 9>"$header.lock"

flags+=(-I "$root/src" -I "$root/tests" -include-pch "$header.pch")
for file in "${@:2}"; do flags+=(-include "$file"); done
"$MEMOOR_CLANG_TIDY" --quiet "$1" -- "${flags[@]}"
touch "$passed"
