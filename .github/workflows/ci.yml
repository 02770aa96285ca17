# Tests and packages Memoor for Linux and macOS.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Keep the results of the compiler and the linter
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/memoor/ccache
            ~/.cache/memoor/tidy
          key: ${{ matrix.os }}-${{ github.sha }}
          restore-keys: ${{ matrix.os }}-

      - name: Install micromamba
        if: runner.os == 'macOS'
        run: brew install micromamba

      - name: Test
        if: runner.os == 'macOS'
        run: ./dev test

      - name: Test and lint
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Check the code that macOS uses
        if: runner.os == 'Linux'
        run: ./dev check-libcxx && ./dev test --portable

      # This test builds the archive in dist/, installs it, moves it and uses it.
      - name: Package
        run: MEMOOR_TEST_LONG=1 ./dev exec node --test tests/e2e/package.test.js

      - uses: actions/upload-artifact@v6
        with:
          name: memoor-${{ runner.os }}-${{ runner.arch }}
          path: dist/memoor-*.tar.gz
          if-no-files-found: error
