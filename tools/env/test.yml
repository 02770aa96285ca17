# What the end-to-end tests need besides the toolchain.
name: memoor-test
channels:
  - conda-forge
dependencies:
  - nodejs=24
  - git=2.56
  - python=3.13
