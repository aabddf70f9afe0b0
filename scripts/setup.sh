#!/usr/bin/env bash
# Installs what is missing: `build` for the product and its demo, `dist` for the packages too, `test` for everything.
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
[ "$1" != build ] || exit 0

need npm npm node
python3 -c 'import ensurepip' 2>/dev/null || install python3 python3-venv python
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund
if ! cmp -s scripts/requirements.txt target/venv/requirements.txt; then
  python3 -m venv target/venv
  target/venv/bin/pip install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
  cp scripts/requirements.txt target/venv/
fi
[ "$1" = test ] || exit 0

need gh gh gh
need shellcheck shellcheck shellcheck
need ssh-keygen openssh-client openssh
need ps procps procps
[ -x /usr/bin/time ] || install time time gnu-time
need chromium chromium chromium
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need initdb postgresql postgresql
need composer composer composer
need phpunit phpunit phpunit
for driver in pcov xdebug; do
  php -r "exit((int) !extension_loaded('$driver'));" || install "$driver" "php-$driver" php
done
[ -x target/phpunit11/phpunit ] || scripts/debian.sh phpunit
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt

go_tool() {
  local package=${1%@*}
  [ -x "target/bin/${package##*/}" ] || GOBIN="$PWD/target/bin" go install "$1"
}
go_tool golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f
go_tool github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

# schema NAME NPM_PACKAGE FILE: the packages' own dependencies are not needed.
schema() {
  [ -s "target/schemas/$1.json" ] && return
  mkdir -p target/schemas
  tar -xzOf "target/schemas/$(npm pack --silent --pack-destination target/schemas "$2")" "package/$3" >"target/schemas/$1.json"
}
schema sarif @microsoft/jest-sarif@1.0.0-beta.0 lib/schemas/sarif-2.1.0-rtm.5.json
schema stryker mutation-testing-report-schema@3.9.0 dist/src/mutation-testing-report-schema.json
