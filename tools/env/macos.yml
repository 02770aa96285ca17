# The compiler on macOS. `./dev` installs these packages together with the libraries of environment.yml.
name: memoor-macos
channels:
  - conda-forge
dependencies:
  - clangxx=22.1
  - compiler-rt=22.1
  - libcxx-devel=22.1
