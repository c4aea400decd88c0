name: ci

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  # With the window and browser tests, and the linters. The script is written for Debian.
  all-checks:
    runs-on: ubuntu-latest
    container: rust:bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --workspace --locked --no-fail-fast

  binaries:
    if: github.event_name == 'release'
    needs: [all-checks, test]
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest, since a program runs only on a glibc as new as the one that it was built with.
          - { os: ubuntu-22.04, name: linux-x86_64, program: snapback }
          - { os: windows-latest, name: windows-x86_64, program: snapback.exe }
          - { os: macos-latest, name: macos-arm64, program: snapback }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: ${{ matrix.program }}
      ARCHIVE: snapback-${{ github.event.release.tag_name }}-${{ matrix.name }}.tar.gz
      # The encryption library then needs no assembler on Windows.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add wasm32-unknown-unknown
      - run: cargo build --release --locked --features web
      - run: target/release/"$PROGRAM" demo --headless --set duration_s=2
      - run: tar -czf "$ARCHIVE" README.md docs -C target/release "$PROGRAM"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install --constraint .ci/requirements.txt maturin
      - run: maturin build --release --out wheels
      - run: pip install wheels/*.whl
      - run: python -m snapback demo --headless --set duration_s=2 --out from-the-wheel
      - run: gh release upload "$TAG" "$ARCHIVE" wheels/*.whl --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
