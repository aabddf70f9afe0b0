#!/usr/bin/env bash
# Installs what is missing: `build` for the product and its demo, `test` for the linters and the tests too.
set -euo pipefail
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null; }

# need PROGRAM DEBIAN_PACKAGE HOMEBREW_FORMULA
need() {
  has "$1" || install "$@"
}

install() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if has apt-get; then
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2"
  elif has brew; then
    brew install "$3"
  else
    echo "Install $1, then run this again." >&2
    exit 2
  fi
}

need git git git
need cc build-essential gcc
need go golang-go go
if ! has cargo; then
  need rustup rustup rustup
  rustup default stable
fi
[ "$1" = test ] || exit 0

need gh gh gh
need shellcheck shellcheck shellcheck
need ssh-keygen openssh-client openssh
need npm npm node
need composer composer composer
need phpunit phpunit phpunit
for driver in pcov xdebug; do
  php -m | grep -qi "$driver" || install "$driver" "php-$driver" php
done
[ -x target/phpunit11/phpunit ] || scripts/debian.sh phpunit
python3 -c 'import ensurepip' 2>/dev/null || install python3 python3-venv python
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund
if ! cmp -s scripts/requirements.txt target/venv/requirements.txt; then
  python3 -m venv target/venv
  target/venv/bin/pip install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
  cp scripts/requirements.txt target/venv/
fi
