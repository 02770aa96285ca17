#!/usr/bin/env bash
# check-libcxx.sh [PART...]: checks on Linux that the source compiles with Clang and libc++, as it must on macOS.
# A part is a folder of src/, such as memory/read. A folder of unit tests, such as tests/vault, can be named too.
# The portable code is selected. Code under `__APPLE__` is not checked, and nothing is linked.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=tools/toolchain.sh
source tools/toolchain.sh
find_clang_flags
compiler=("$MEMOOR_CLANG" --driver-mode=g++ --no-default-config -nostdinc++ -isystem "$MEMOOR_LIBCXX/include/c++/v1"
  "${clang_flags[@]}" -I . -I src -I tests -DMEMOOR_PORTABLE -DNDEBUG -pthread
  -Wall -Wextra -Wshadow -Wthread-safety -Wno-missing-field-initializers -Wno-unused-command-line-argument -Werror)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# sources_of FOLDER: a subfolder with a CMakeLists.txt is a part of its own.
sources_of() {
  find "$1" -mindepth 1 -type d -exec test -e {}/CMakeLists.txt \; -prune -o -name '*.cpp' -print | LC_ALL=C sort
}

if [[ $# -eq 0 ]]; then
  while read -r file; do set -- "$@" "$(dirname "${file#src/}")"; done < <(find src -name CMakeLists.txt)
fi
# The files are grouped as the build groups them: source in batches, and tests and main.cpp one by one.
batch_size=$(sed -n 's/^set(CMAKE_UNITY_BUILD_BATCH_SIZE \(.*\))$/\1/p' cmake/Parts.cmake)
for part in "$@"; do
  if [[ $part == tests/* && -d $part ]]; then
    folder=$part
  elif [[ -f src/$part/CMakeLists.txt ]]; then
    folder=src/$part
  else
    echo "dev: there is no part '$part'" >&2 && exit 2
  fi
  count=0
  while read -r file; do
    if [[ $file == tests/* || $file == */main.cpp ]]; then batch=$file; else batch=$folder-$((count++ / batch_size)).cpp; fi
    # As in the build. See src/support/message.hpp.
    [[ ! $file =~ ^(tests|src/(cli|backup|restore))/ ]] || echo "#define MEMOOR_KEYLESS_MESSAGES" >>"$work/${batch//\//-}"
    echo "#include \"$file\"" >>"$work/${batch//\//-}"
  done < <(sources_of "$folder")
done

sed -n '/^set(standard_headers/,/)$/p' cmake/Parts.cmake | grep -o '<[^>]*>' | sed 's/^/#include /' >"$work/standard.hpp"
take_lock "$cache/build.lock"
"${compiler[@]}" -fpch-instantiate-templates -x c++-header "$work/standard.hpp" -o "$work/standard.pch"
printf '%s\0' "$work"/*.cpp |
  xargs -0 -n 1 -P "$MEMOOR_JOBS" "${compiler[@]}" -include-pch "$work/standard.pch" -fsyntax-only ||
  { echo "dev: the source does not compile with Clang and libc++" >&2 && exit 1; }
