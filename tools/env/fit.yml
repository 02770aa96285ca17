# What `./dev fit` needs.
name: memoor-fit
channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.3
  - scipy=1.16
