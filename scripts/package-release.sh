#!/usr/bin/env bash
# Makes the files of a release: an archive for each binary, the npm packages, and their checksums.
# Usage: scripts/package-release.sh BINARIES FOLDER, where BINARIES holds linux-x64/sungari and the like
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
binaries=$(cd "$1" && pwd)
mkdir "$2"
cd "$2"

arguments=()
for folder in "$binaries"/*; do
  platform=$(basename "$folder")
  # Workflow artifacts do not keep the mode.
  chmod +x "$folder/sungari"
  tar -czf "sungari-$platform.tar.gz" -C "$folder" sungari -C "$repository" README.md LICENSE-APACHE LICENSE-MIT
  arguments+=("$platform=$folder/sungari")
done

node "$repository/scripts/package-npm.mjs" packages "${arguments[@]}"
npm pack --silent ./packages/*
rm -r packages
shasum --algorithm 256 -- *.tar.gz *.tgz >SHA256SUMS
