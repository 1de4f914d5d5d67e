#!/usr/bin/env bash
# Installs Sungari outside the checkout as a user would, and runs the demo with it.
# Usage: scripts/check-install.sh git|crates|npm [PROFILE]
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${2:-release}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

main() {
  case "${1:-}" in
    git) from_git ;;
    crates) from_crates ;;
    npm) from_npm ;;
    *) fail "Usage: scripts/check-install.sh git|crates|npm [PROFILE]" ;;
  esac
  echo "Installed from $1, and ran the demo."
}

# Leave CARGO_TARGET_DIR unset: in a folder that holds a build of the checkout, cargo takes that for this one.
from_git() {
  git clone --quiet --bare . "$work/sungari.git"
  cargo_install --git "file://$work/sungari.git" sungari
  run_demo "$work/bin/sungari"
}

from_crates() {
  # Installing them is the verification.
  cargo package --workspace --locked --no-verify --target-dir "$work"
  mkdir "$work/crates" "$work/.cargo"
  # The unpacked crates stand in for those that the registry will have.
  echo "[patch.crates-io]" >"$work/.cargo/config.toml"
  for manifest in crates/*/Cargo.toml; do
    name=$(sed -n '1,/^name = /s/^name = "\(.*\)"/\1/p' "$manifest")
    folder=$work/crates/$name
    mkdir "$folder"
    tar -xzf "$work/package/$name"-[0-9]*.crate -C "$folder" --strip-components 1
    grep -q MIT "$folder/LICENSE-MIT" || fail "$name lacks the MIT licence."
    grep -q "Apache License" "$folder/LICENSE-APACHE" || fail "$name lacks the Apache licence."
    [ ! -e "$folder/tests" ] || fail "$name holds its tests."
    [ "$name" = sungari ] || echo "$name.path = '$folder'" >>"$work/.cargo/config.toml"
  done
  cd "$work/crates/sungari"
  cargo update --workspace
  cargo_install --path .
  run_demo "$work/bin/sungari"
}

from_npm() {
  cargo_install --path crates/sungari
  node scripts/package-npm.mjs "$work/packages" "$work/bin/sungari"
  cd "$work"
  npm pack --silent ./packages/*
  rm -r bin packages
  echo "{}" >package.json
  # Offline, so that nothing but these files can be what is installed.
  npm install --offline --no-audit --no-fund ./*.tgz
  run_demo npx --offline --no -- sungari
}

cargo_install() {
  cargo install --locked --profile "$profile" --root "$work" "$@"
}

# Exit status 1 means findings, which the demo has on purpose.
run_demo() {
  cd "$work"
  "$@" demo --seed 1 --workers 1 --max-actions 60 || [ $? -eq 1 ]
  grep -q '^LH:[1-9]' sungari-out/lcov.info || fail "The demo covered no line."
}

fail() {
  echo "$1" >&2
  exit 2
}

main "$@"
