# Spreads mutation over four machines. Set up your language's tools and dependencies after each checkout.
name: Touchstone
on: pull_request
permissions:
  contents: read
jobs:
  battery:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, ref: "${{ github.event.pull_request.head.sha }}" }
      - uses: OWNER/touchstone@REF
        with:
          gates: size,fanout,complexity,deadcode,types,cleanliness,crap,regression,tamper,behaviors,checks,realworld
  mutants:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, ref: "${{ github.event.pull_request.head.sha }}" }
      - id: touchstone
        uses: OWNER/touchstone@REF
        continue-on-error: true
        with:
          shard: ${{ matrix.shard }}/4
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.touchstone.outputs.report }}
  mutation:
    needs: mutants
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, ref: "${{ github.event.pull_request.head.sha }}" }
      - uses: OWNER/touchstone@REF
        with: { install-only: "true" }
      - uses: actions/download-artifact@v4
        with: { pattern: "shard-*", path: shards }
      - run: touchstone merge shards/*/touchstone.json --format markdown >>"$GITHUB_STEP_SUMMARY"
