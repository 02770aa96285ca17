# The forge that the tests of pull requests run on loopback, and Git LFS for those of attachments.
name: memoor-forge
channels:
  - conda-forge
dependencies:
  - gitea=1.25
  - git-lfs=3
