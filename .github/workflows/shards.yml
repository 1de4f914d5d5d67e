# Tests one DApp on four machines. Here that is the demo, whose bugs make the last job fail.
# In your own repository, name Sungari's repository and a tag in place of `./`.
name: Shards

on: workflow_dispatch

permissions:
  contents: read

env:
  PROJECT: crates/sungari/demo

jobs:
  explore:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Install the project's packages and its toolchain here.
      - uses: ./
        with:
          project: ${{ env.PROJECT }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          time: 2m
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: sungari-out
          overwrite: true

  merge:
    needs: explore
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - uses: ./
        with:
          project: ${{ env.PROJECT }}
          merge: shards
          fail-under: 80
          upload-sarif: true
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: sungari-report
          path: sungari-out
          overwrite: true
