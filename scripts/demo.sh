#!/usr/bin/env bash
# Gates two changes to the example repository, and fails unless the first is refused and the second passes.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH="${CARGO_TARGET_DIR:-$root/target}/release:$PATH" TOUCHSTONE_CACHE_DIR="$scratch/cache"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.com
export GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.com

stage() {
  cp -R "$root/examples/shop/$1/." .
  git add --all
}

expect() {
  local wanted=$1 code=0
  shift
  printf '\n$ %s\n' "$*"
  "$@" || code=$?
  if [ "$code" != "$wanted" ]; then
    echo "The demo expected exit code $wanted, and got $code." >&2
    exit 1
  fi
}

git init --quiet --initial-branch=main "$scratch/shop"
cd "$scratch/shop"
stage base
git commit --quiet --message="Start the shop"
git switch --quiet --create free-shipping

echo "== A change adds free shipping. Its test runs every line, and never tries the boundary."
stage weak
expect 0 go test -cover
expect 0 touchstone commit --quiet --message="Add free shipping"
expect 1 touchstone check --base main

printf '\n== The test gains an order that is exactly on the boundary.\n'
stage strong
expect 0 touchstone commit --quiet --message="Test the boundary"
expect 0 touchstone check --base main
expect 0 touchstone verify
