#!/usr/bin/env bash
# Packages what `make build` built, for this machine, in target/dist.
set -euo pipefail
cd "$(dirname "$0")/.."
built=${CARGO_TARGET_DIR:-target}/release dist=$PWD/target/dist
label="$(cat plugin/version)-$(uname -sm | tr 'A-Z ' 'a-z-')"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf "$dist"
mkdir -p "$dist" "$stage/touchstone/plugin/native" "$stage/package"

tar -czf "$dist/touchstone-$label.tar.gz" LICENSE -C "$built" touchstone

tar -c --exclude=test --exclude=types .claude-plugin plugin LICENSE | tar -x -C "$stage/touchstone"
find "$built" -maxdepth 1 \( -name touchstone -o -name libtouchstone_node.so -o -name libtouchstone_node.dylib \) \
  -exec cp {} "$stage/touchstone/plugin/native" \;
tar -czf "$dist/touchstone-plugin-$label.tar.gz" -C "$stage" touchstone

cp -R bindings/node/*.{js,ts,json} README.md LICENSE "$stage/touchstone/plugin" "$stage/package"
npx tsc --ignoreConfig --allowJs --declaration --emitDeclarationOnly --module nodenext --types node --outDir "$stage/package" bindings/node/index.js
(cd "$stage/package" && npm pkg set "os[]=$(node -p process.platform)" "cpu[]=$(node -p process.arch)" &&
  mv "$(npm pack --silent)" "$dist/touchstone-gates-$label.tgz")

target/venv/bin/maturin build --quiet --release --interpreter target/venv/bin/python --out "$dist"
ls "$dist"
