# A tag such as v0.1.0 makes a draft release with the binaries and the npm packages. Nothing goes to a registry.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Compare the tag with the version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      # The container's user does not own the checkout.
      - run: git config --global --add safe.directory "*"
      - run: .ci/run
      - run: make check-git check-crates

  build:
    strategy:
      matrix:
        # The container's glibc is older than the runner's, so its binaries run on more systems.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - if: runner.os == 'macOS'
        run: rustup default 1.95
      - run: cargo build --locked --release --package sungari
      - run: make check-npm
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: target/release/sungari
          if-no-files-found: error

  release:
    needs: [check, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: binaries
      - run: scripts/package-release.sh binaries release
      - run: gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
