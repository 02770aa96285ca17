# shellcheck shell=bash
# Installs conda-forge environments into the user's cache folder and puts them on the path. Sourced by ./dev.
# All scripts must also run on macOS, which has bash 3.2 and the BSD tools.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/memoor
micromamba_release=2.9.0-0

is_macos() { [[ $OSTYPE == darwin* ]]; }

# take_lock FILE: waits for the lock, and holds it until the calling shell or subshell ends.
take_lock() {
  exec 9>"$1"
  if command -v flock >/dev/null; then
    flock 9
  elif command -v perl >/dev/null; then
    perl -e 'use Fcntl ":flock"; flock(STDOUT, LOCK_EX) or die "cannot lock: $!"' >&9
  fi
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

fetch_micromamba() {
  local target=$1 platform expected
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 expected=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    "Linux aarch64") platform=linux-aarch64 expected=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
    Darwin*) echo "dev: install micromamba (brew install micromamba), then run this again" >&2 && return 1 ;;
    *) echo "dev: install micromamba, mamba or conda, then run this again" >&2 && return 1 ;;
  esac
  echo "Fetching micromamba $micromamba_release" >&2
  mkdir -p "$(dirname "$target")"
  curl --fail --location --progress-bar --output "$target.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-$platform" ||
    { echo "dev: could not download micromamba; install it, mamba or conda, then run this again" >&2 && return 1; }
  if [[ $(checksum <"$target.part") != "$expected" ]]; then
    rm -f "$target.part"
    echo "dev: the downloaded micromamba does not match its checksum" >&2
    return 1
  fi
  chmod +x "$target.part" && mv "$target.part" "$target"
}

# create_environment PREFIX FILE
create_environment() {
  local micromamba conda
  if ! micromamba=$(command -v micromamba); then
    if conda=$(command -v mamba || command -v conda); then
      "$conda" env create --quiet --prefix "$1" --file "$2"
      return
    fi
    micromamba=$cache/bin/micromamba
    [[ -x $micromamba ]] || fetch_micromamba "$micromamba"
  fi
  "$micromamba" create --yes --quiet --root-prefix "$cache/packages" --prefix "$1" \
    --override-channels --channel conda-forge --file "$2"
}

# use_environment NAME FILE [last]: sets $environment. Its folder is named for the file's contents, so a changed pin
# gives a new environment and checkouts of different versions do not disturb each other.
use_environment() {
  environment=$cache/environments/$1-$(checksum <"$2" | cut -c 1-10)
  if [[ ! -f $environment/.complete ]]; then
    echo "Installing the $1 environment into $environment (first run only)" >&2
    rm -rf "$environment"
    create_environment "$environment" "$2" >&2 </dev/null
    touch "$environment/.complete"
  fi
  if [[ ${3:-} == last ]]; then PATH=$PATH:$environment/bin; else PATH=$environment/bin:$PATH; fi
}

# The macOS toolchain has the libraries of environment.yml, with the packages of tools/env/macos.yml in place of GCC.
macos_environment() {
  grep -vE '^  - (cxx-compiler|gxx)=' "${root:?}/environment.yml"
  sed '1,/^dependencies:/d' "$root/tools/env/macos.yml"
}

# Sets $clang_flags, with which the lint environment's Clang finds the toolchain's headers and standard library.
find_clang_flags() {
  if is_macos; then
    clang_flags=(-isysroot "$SDKROOT" -nostdinc++ -isystem "$MEMOOR_TOOLCHAIN/include/c++/v1" -D_LIBCPP_DISABLE_AVAILABILITY)
  else
    local sysroots=("$MEMOOR_TOOLCHAIN"/*-conda-linux-gnu/sysroot) headers=("$MEMOOR_TOOLCHAIN"/lib/gcc/*/*/include/c++)
    clang_flags=(--sysroot="${sysroots[0]}" --gcc-install-dir="${headers[0]%/include/c++}")
  fi
  clang_flags+=(-std=gnu++23 -isystem "$MEMOOR_TOOLCHAIN/include")
}

use_toolchain() {
  if is_macos; then
    SDKROOT=${SDKROOT:-$(xcrun --show-sdk-path)} ||
      { echo "dev: install Apple's command line tools (xcode-select --install), then run this again" >&2 && return 1; }
    mkdir -p "$root/build"
    macos_environment >"$root/build/environment.yml.$$" && mv "$root/build/environment.yml"{".$$",}
    use_environment toolchain "$root/build/environment.yml"
    export SDKROOT MEMOOR_CXX=$environment/bin/clang++
  else
    use_environment toolchain "$root/environment.yml"
    export MEMOOR_CXX=$environment/bin/c++
  fi
  export MEMOOR_TOOLCHAIN=$environment
  # The sloppiness settings are the ones ccache needs to cache precompiled headers.
  export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_PCH_EXTSUM=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  export MEMOOR_JOBS=${MEMOOR_JOBS:-$(getconf _NPROCESSORS_ONLN)}
}
