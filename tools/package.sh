#!/usr/bin/env bash
# package.sh PROGRAM FOLDER: packs the program with the toolchain's libraries that it loads, and prints the archive's path.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=tools/toolchain.sh
source "$root/tools/toolchain.sh"
program=$1
version=$("$program" --version)
if is_macos; then system=macos; else system=linux; fi
name=memoor-${version#memoor }-$system-$(uname -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/$name
umask 022
mkdir -p "$2" "$top"/{bin,lib} "$top"/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}

# Libraries look for settings and plug-ins under the folder that they were installed in. On another machine that could
# be anybody's, so it becomes one that only root can make, padded to the same length.
padding=$(printf %s "$MEMOOR_TOOLCHAIN" | LC_ALL=C tr -c / /)
elsewhere=/opt/memoor${padding:11}

# hide_toolchain FILE
hide_toolchain() {
  node -e '
    const [file, from, to] = process.argv.slice(1);
    const bytes = fs.readFileSync(file);
    for (let at = 0; (at = bytes.indexOf(from, at)) >= 0; at += Buffer.byteLength(from)) bytes.write(to, at);
    fs.writeFileSync(file, bytes);' "$1" "$MEMOOR_TOOLCHAIN" "$elsewhere"
}

# add_library NAME: copies a library of the toolchain into the archive, once.
libraries=()
add_library() {
  [[ ! -e $top/lib/$1 ]] || return 0
  libraries+=("$1")
  bundle "$MEMOOR_TOOLCHAIN/lib/$1" "$top/lib/$1" ""
}

# bundle FILE TARGET PATH: copies a program or library, with all the toolchain's libraries that it loads. PATH leads from
# the folder of TARGET to lib/.
bundle() {
  cp "$1" "$2"
  chmod 755 "$2"
  "bundle_on_$system" "$@"
}

bundle_on_linux() {
  local library arrow path
  hide_toolchain "$2"
  "$MEMOOR_TOOLCHAIN/bin/$(uname -m)-conda-linux-gnu-strip" --strip-unneeded "$2"
  # Unlike a run path, this kind wins over LD_LIBRARY_PATH.
  patchelf --force-rpath --set-rpath "\$ORIGIN$3" "$2"
  # The list of the program is complete: ldd also names the libraries that other libraries load.
  [[ $1 == "$program" ]] || return 0
  while read -r library arrow path; do
    if [[ $arrow == '=>' && $path == "$MEMOOR_TOOLCHAIN"/* ]]; then add_library "$library"; fi
  done < <(env -u LD_LIBRARY_PATH ldd "$1")
}

# load_commands FILE PATTERN: prints the path in each Mach-O load command whose name matches.
load_commands() {
  /usr/bin/otool -l "$1" | awk -v wanted="^($2)\$" '
    $1 == "cmd" { command = $2 }
    command ~ wanted && sub(/^ *(name|path) /, "") { sub(/ \(offset [0-9]+\)$/, ""); print }'
}

bundle_on_macos() {
  local path changes=(-add_rpath "@loader_path$3/.")
  if [[ $1 != "$program" ]]; then changes+=(-id "@rpath/${2##*/}"); fi
  while read -r path; do changes+=(-delete_rpath "$path"); done < <(load_commands "$1" LC_RPATH | sort -u)
  while read -r path; do
    case $path in
      /usr/lib/* | /System/*) continue ;;
      @rpath/* | @loader_path/* | "$MEMOOR_TOOLCHAIN"/*) add_library "${path##*/}" ;;
      *) echo "dev: $1 loads $path, which is in neither the toolchain nor macOS" >&2 && exit 1 ;;
    esac
    changes+=(-change "$path" "@rpath/${path##*/}")
  done < <(load_commands "$1" 'LC_(LOAD|LOAD_WEAK|LOAD_UPWARD|REEXPORT)_DYLIB')
  /usr/bin/install_name_tool "${changes[@]}" "$2"
  /usr/bin/strip -x "$2"
  hide_toolchain "$2"
  # Apple silicon runs only signed code, and each change above breaks the signature. An ad-hoc one needs no key.
  /usr/bin/codesign --force --sign - "$2"
}

bundle "$program" "$top/bin/memoor" /../lib
bundle "$program-hook" "$top/bin/memoor-hook" /../lib
node "$root/tools/licences.js" "$top/share/licenses" "${libraries[@]}"
cp "$root"/{LICENSE,README.md,README.zh-CN.md,SECURITY.md,ARCHITECTURE.md,CONTRIBUTING.md} "$top"
cp -R "$root/docs" "$top"
node "$root/extension/build.ts" "$top/share/extension" >&2
completion() { env -i MEMOOR_HOME="$work" "$top/bin/memoor" completion "$1" >"$top/share/$2"; }
completion bash bash-completion/completions/memoor
completion zsh zsh/site-functions/_memoor
completion fish fish/vendor_completions.d/memoor.fish

chmod -R go+rX,go-w "$top"
if is_macos; then
  options=(--uid 0 --gid 0 --no-mac-metadata --no-xattrs)
else
  options=(--sort=name --owner=0 --group=0)
fi
tar -czf "$work/archive" -C "$work" --numeric-owner "${options[@]}" "$name"
# The Dockerfile takes whichever archive is there.
rm -f "$2"/memoor-*.tar.gz
mv "$work/archive" "$2/$name.tar.gz"
echo "$2/$name.tar.gz"
