#!/usr/bin/env bash
# Every test.
set -euo pipefail
cd "$(dirname "$0")/.."

rm -rf target/tmp/cache
cargo test --workspace --exclude touchstone-python --locked
scripts/demo.sh >/dev/null
target/venv/bin/python -m pytest --quiet -p no:cacheprovider -p no:asyncio tests

# Claude Code and gh get nothing but loopback, wherever such a network can be made.
node_tests=(node --test --test-concurrency=2 bindings/node/test/*.test.js plugin/pipeline/test/*.test.js)
if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
  unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "${node_tests[@]}"
else
  "${node_tests[@]}"
fi
