#!/usr/bin/env bash
# Installs a browser, Node.js or LCOV, unless the machine has it.
# Usage: scripts/install.sh browser|node|lcov
set -euo pipefail
cd "$(dirname "$0")/.."

NODE_VERSION=v22.20.0

main() {
  case "${1:-}" in
    browser) has_browser || install_browser ;;
    node) has_node || install_node ;;
    lcov) has genhtml || install_lcov ;;
    *) fail "Usage: scripts/install.sh browser|node|lcov" ;;
  esac
}

has_browser() {
  [ -n "${SUNGARI_BROWSER:-}" ] && return
  for name in chromium-headless-shell chrome-headless-shell chromium chromium-browser \
    google-chrome google-chrome-stable microsoft-edge microsoft-edge-stable; do
    has "$name" && return
  done
  for name in "Google Chrome" Chromium "Microsoft Edge"; do
    [ -d "/Applications/$name.app" ] && return
  done
  return 1
}

install_browser() {
  if has apt-get; then
    apt_get update
    if apt-cache show chromium-headless-shell >/dev/null 2>&1; then
      apt_get install chromium-headless-shell
    elif [ "$(dpkg --print-architecture)" = amd64 ]; then
      # Ubuntu's own Chromium is a snap, which does not run in a container.
      download https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb chrome.deb
      apt_get install "$downloads/chrome.deb"
    else
      apt_get install chromium
    fi
  elif has brew; then
    brew install --cask google-chrome
  else
    fail "No browser found, and neither apt-get nor brew to install one. Install Chrome, Chromium or Edge, or set SUNGARI_BROWSER to its path."
  fi
}

has_node() {
  has node && has npm && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1);'
}

# Debian 12 and Ubuntu 24.04 package a version that is too old for Playwright and ESLint.
# The official build goes in .node/, which the Makefile puts on the PATH.
install_node() {
  local system architecture
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  architecture=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  download "https://nodejs.org/dist/$NODE_VERSION/node-$NODE_VERSION-$system-$architecture.tar.gz" node.tar.gz
  mkdir -p .node
  tar -xzf "$downloads/node.tar.gz" -C .node --strip-components 1
}

# The tests have its genhtml read lcov.info.
install_lcov() {
  if has apt-get; then
    apt_get update
    apt_get install lcov
  elif has brew; then
    brew install lcov
  else
    fail "No genhtml found, and neither apt-get nor brew to install it. Install LCOV."
  fi
}

# Saves the URL under the given name in $downloads, a folder that is removed on exit.
download() {
  has curl || { apt_get update && apt_get install ca-certificates curl; }
  downloads=$(mktemp -d)
  trap 'rm -rf "$downloads"' EXIT
  echo "Downloading $1" >&2
  curl --fail --location --progress-bar --output "$downloads/$2" "$1"
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get --yes --no-install-recommends "$@")
  if [ "$(id -u)" -eq 0 ]; then "${command[@]}"; else sudo "${command[@]}"; fi
}

has() {
  command -v "$1" >/dev/null
}

fail() {
  echo "$1" >&2
  exit 2
}

main "$@"
