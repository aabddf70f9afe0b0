#!/usr/bin/env bash
# The work of action.yml: measures HEAD from scratch, annotates it, and writes the job's summary.
set -euo pipefail
base=${TOUCHSTONE_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
base=${base:-${TOUCHSTONE_MERGE_GROUP:-}}
# A push to the default branch is compared with what was there. A new branch has only zeros for that.
if [[ -z $base && ${TOUCHSTONE_BEFORE:-} == *[!0]* ]]; then base=$TOUCHSTONE_BEFORE; fi
options=(--fresh ${base:+"--base=$base"})
report=$RUNNER_TEMP/touchstone.json code=0

if [ -n "${TOUCHSTONE_SHARD:-}" ]; then
  touchstone mutate "${options[@]}" "--shard=$TOUCHSTONE_SHARD" --format=json >"$report" || code=$?
else
  touchstone check "${options[@]}" ${TOUCHSTONE_GATES:+"--gate=$TOUCHSTONE_GATES"} --format=json >"$report" || code=$?
fi
echo "report=$report" >>"$GITHUB_OUTPUT"
case $code in 0 | 1 | 4) ;; *) exit "$code" ;; esac

# Each exits as the report does.
touchstone show "$report" --format=github || true
touchstone show "$report" --format=markdown >>"$GITHUB_STEP_SUMMARY" || true
if [ -z "${TOUCHSTONE_SHARD:-}${TOUCHSTONE_GATES:-}" ]; then
  { echo && touchstone score ${base:+"--base=$base"} --format=markdown; } >>"$GITHUB_STEP_SUMMARY"
fi
exit "$code"
