name: Touchstone
description: Measures the branch again from scratch, annotates it, and writes the job's summary. Check out with fetch-depth 0.
inputs:
  base:
    description: The ref to compare with; by default the base of the pull request, the merge group or the push
    default: ""
  gates:
    description: Gates apart by commas; by default all
    default: ""
  shard:
    description: Run only this part of the mutants, as I/N
    default: ""
  install-only:
    description: Only put touchstone on the PATH
    default: "false"
outputs:
  report:
    description: The path of the report, in JSON
    value: ${{ steps.measure.outputs.report }}
runs:
  using: composite
  steps:
    - id: version
      shell: bash
      run: echo "number=$(cat "$GITHUB_ACTION_PATH/plugin/version")" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/touchstone
        key: touchstone-${{ steps.version.outputs.number }}-${{ runner.os }}-${{ runner.arch }}
    - shell: bash
      run: |
        if [ ! -x "$RUNNER_TEMP/touchstone/bin/touchstone" ]; then
          cargo install --locked --path "$GITHUB_ACTION_PATH/touchstone-cli" --root "$RUNNER_TEMP/touchstone"
        fi
        echo "$RUNNER_TEMP/touchstone/bin" >>"$GITHUB_PATH"
    - id: measure
      if: inputs.install-only != 'true'
      shell: bash
      env:
        TOUCHSTONE_BASE: ${{ inputs.base }}
        TOUCHSTONE_MERGE_GROUP: ${{ github.event.merge_group.base_sha }}
        TOUCHSTONE_BEFORE: ${{ github.ref_name == github.event.repository.default_branch && github.event.before || '' }}
        TOUCHSTONE_GATES: ${{ inputs.gates }}
        TOUCHSTONE_SHARD: ${{ inputs.shard }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
