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

  packages:
    if: github.event_name == 'release'
    needs: [all-checks, test]
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program can need a glibc as new as the one that it was built with. The container holds that still.
          - { os: ubuntu-latest, container: "rust:bookworm", name: linux-x86_64, program: snapback, wheel: --compatibility manylinux_2_35 }
          - { os: windows-latest, name: windows-x86_64, program: snapback.exe }
          - { os: macos-latest, name: macos-arm64, program: snapback }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      PROGRAM: ${{ matrix.program }}
      WHEEL_FLAGS: ${{ matrix.wheel }}
      ARCHIVE: snapback-${{ github.event.release.tag_name }}-${{ matrix.name }}.tar.gz
      # The encryption library then needs no assembler on Windows.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v4
      - if: matrix.container
        run: |
          apt-get update -qq && apt-get install -y -qq python3-venv
          python3 -m venv /opt/python && echo /opt/python/bin >> "$GITHUB_PATH"
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup target add wasm32-unknown-unknown
      - run: cargo build --release --locked --features web
      - run: target/release/"$PROGRAM" demo --headless --set duration_s=2
      - run: mkdir packages && tar -czf packages/"$ARCHIVE" README.md docs -C target/release "$PROGRAM"
      - run: pip install --constraint .ci/requirements.txt maturin
      - run: read -ra flags <<< "$WHEEL_FLAGS" && maturin build --release --out packages "${flags[@]}"
      - run: pip install packages/*.whl
      - run: python -m snapback demo --headless --set duration_s=2 --out from-the-wheel
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packages

  publish:
    needs: packages
    permissions:
      contents: write
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release upload "$TAG" ./* --clobber --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
