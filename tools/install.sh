#!/usr/bin/env bash
# install.sh ARCHIVE PREFIX: unpacks the archive as PREFIX/lib/memoor, and links the program and its completions.
set -euo pipefail
mkdir -p "$2/lib"
prefix=$(cd "$2" && pwd)
target=$prefix/lib/memoor
if [[ -e $target && ! -x $target/bin/memoor ]]; then
  echo "dev: $target is not an installed Memoor; move it away first" >&2 && exit 1
fi

# A running server keeps the old files, since they are moved and never written over.
work=$(mktemp -d "$prefix/lib/.memoor-XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir "$work/new"
tar -xzf "$1" -C "$work/new" --strip-components=1 --no-same-owner
version=$("$work/new/bin/memoor" --version)
if [[ -e $target ]]; then mv "$target" "$work/old"; fi
mv "$work/new" "$target"

# link FILE LINK: makes a relative link, so that PREFIX can be moved. The ln of macOS has no option for that.
link() {
  local file folder up=
  file=$(cd "${1%/*}" && pwd -P)/${1##*/}
  folder=$(cd "${2%/*}" && pwd -P)
  while [[ $file != "$folder"/* ]]; do folder=${folder%/*} up=../$up; done
  rm -f "$2"
  ln -s "$up${file#"$folder"/}" "$2"
}

for file in bin/memoor{,-hook} share/{bash-completion/completions/memoor,zsh/site-functions/_memoor,fish/vendor_completions.d/memoor.fish}; do
  mkdir -p "$(dirname "$prefix/$file")"
  link "$target/$file" "$prefix/$file"
done

echo "Installed $version as $prefix/bin/memoor. It no longer needs this checkout."
if ! found=$(command -v memoor) || [[ ! $found -ef $prefix/bin/memoor ]]; then
  printf 'Your shell does not find it there yet. Run this, and add it to your ~/.profile (~/.zprofile for zsh):\n'
  # shellcheck disable=SC2016
  printf '  export PATH=%q:"$PATH"\n' "$prefix/bin"
fi
if [[ -e $work/old ]]; then
  echo "Restart any running server to use this version."
else
  echo "Next, connect your AI clients: memoor setup"
fi
