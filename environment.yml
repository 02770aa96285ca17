# What building and running Memoor needs. `./dev` installs it into the user's cache folder.
name: memoor
channels:
  - conda-forge
dependencies:
  - cxx-compiler=2.0
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libgit2=1.9.7
  - libsqlite=3.54
  - icu=78.3
  - libsentencepiece=0.2.1
  - libboost-headers=1.91
  - libboost=1.91
  - libuv=1.52
  - openssl=3.6
  - libcurl=8.23
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  - tomlplusplus=3.3
  - cli11=2.7
  - re2=2025.11.05
  - libzip=1.11
  - zlib=1.3
  - zstd=1.5
  - libpq=18
  - gtest=1.17
  - rapidcheck=2023.4.13
