# The headers of libc++, the standard library of macOS, which `./dev check-libcxx` compiles the source with.
name: memoor-libcxx
channels:
  - conda-forge
dependencies:
  - libcxx-devel=22.1
