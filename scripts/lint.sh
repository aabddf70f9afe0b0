#!/usr/bin/env bash
# Every formatter, linter and type checker.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- --deny warnings

diff /dev/null <(gofmt -d examples touchstone-* 2>&1)
go vet -C touchstone-lang-go/src/frameworks/gotest/runtime ./...
go vet -C touchstone-cli/tests/constructs ./...
example=$(mktemp -d)
trap 'rm -rf "$example"' EXIT
for stage in base weak strong; do
  cp -R "examples/shop/$stage/." "$example"
  go vet -C "$example" ./...
done

npx prettier --log-level=warn --check '**/*.{js,mjs}'
npx eslint --max-warnings=0 .
npx tsc
node scripts/node-types.mjs --check

target/venv/bin/ruff format --quiet --check .
target/venv/bin/ruff check --quiet .
target/venv/bin/mypy --strict --explicit-package-bases --cache-dir=target/mypy scripts
target/venv/bin/mypy --strict --cache-dir=target/mypy touchstone-lang-python/src/frameworks/*/runtime bindings/python/touchstone
target/venv/bin/python scripts/python_types.py --check

for file in touchstone-lang-php/src/frameworks/*/runtime/*.php; do
  php -l "$file" >/dev/null
done

# Touchstone's own Go, Python and PHP. The Rust tests are what runs them, so `crap` and `mutation` could not see that.
target/release/touchstone check --all --fresh --gate deadcode,complexity >target/gates.txt || { cat target/gates.txt; false; }

shellcheck --external-sources scripts/*.sh .ci/run plugin/bin/* plugin/scripts/* plugin/hooks/{launch,session-start}
target/bin/actionlint .github/workflows/*.yml examples/workflows/*.yml

# RELEASED names the commit that a branch has to raise the version over.
python3 scripts/release_checks.py ${RELEASED:+"$RELEASED"}
