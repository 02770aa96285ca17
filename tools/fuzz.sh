#!/usr/bin/env bash
# fuzz.sh [SECONDS] [TARGET...]: builds tests/fuzz/parsers.cpp with Clang and the sanitizers, and runs each target.
# The corpus, and any input that fails, is kept in build/fuzz.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
seconds=${1:-60}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || { echo "Usage: ./dev fuzz [SECONDS] [TARGET...]" >&2 && exit 2; }
targets=("${@:2}")
if [[ $# -lt 2 ]]; then
  for seed in tests/fuzz/seeds/*.txt; do targets+=("$(basename "$seed" .txt)"); done
fi

# shellcheck source=tools/toolchain.sh
source tools/toolchain.sh
find_clang_flags
compiler=("$MEMOOR_CLANG" --driver-mode=g++ --no-default-config "${clang_flags[@]}" -w -I src -O1 -gline-tables-only
  -D_GLIBCXX_ASSERTIONS "-fsanitize=fuzzer,address,undefined" -fno-sanitize=vptr -fno-sanitize-recover=all)

# The sources are the parts that do no I/O, and the source file of each header that is reached by following includes.
files=(tests/fuzz/parsers.cpp)
while read -r file; do files+=("$file"); done < <(find src/{support,text,record} -name '*.cpp')
for ((next = 0; next < ${#files[@]}; next++)); do
  while read -r name; do
    for file in "src/$name".{hpp,cpp}; do
      if [[ -f $file && " ${files[*]} " != *" $file "* ]]; then files+=("$file"); fi
    done
  done < <(sed -n 's/^#include "\(.*\)\.hpp"$/\1/p' "${files[next]}")
done

sources=() objects=()
for file in "${files[@]}"; do
  [[ $file == *.cpp ]] || continue
  sources+=("$file") objects+=("build/fuzz/$file.o")
  mkdir -p "build/fuzz/${file%/*}"
done
(
  take_lock "$cache/build.lock"
  printf '%s\n' "${sources[@]}" | xargs -P "$MEMOOR_JOBS" -I {} ccache "${compiler[@]}" -c {} -o build/fuzz/{}.o
)
# From an archive the linker takes only the objects that the targets use, so the others need no libraries.
rm -f build/fuzz/sources.a
"$("$MEMOOR_CXX" -print-prog-name=ar)" qcs build/fuzz/sources.a "${objects[@]:1}"
"${compiler[@]}" "${objects[0]}" build/fuzz/sources.a -o build/fuzz/parsers -L "$MEMOOR_TOOLCHAIN/lib" \
  "-Wl,-rpath,$MEMOOR_TOOLCHAIN/lib" -lcrypto -licui18n -licuuc -lre2 -lsqlite3 -lyaml-cpp

for target in "${targets[@]}"; do
  corpus=build/fuzz/corpus/$target
  mkdir -p "$corpus" && cp "tests/fuzz/seeds/$target.txt" "$corpus"
  if ! MEMOOR_FUZZ_TARGET=$target build/fuzz/parsers "$corpus" -max_total_time="$seconds" -timeout=20 \
    -artifact_prefix="build/fuzz/$target-" >"build/fuzz/$target.log" 2>&1; then
    tail -n 50 "build/fuzz/$target.log" >&2 && failed=1
  fi
  echo "$target: $(tail -n 1 "build/fuzz/$target.log")"
done
exit "${failed:-0}"
