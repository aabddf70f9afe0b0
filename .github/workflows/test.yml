name: Test
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # The tests use Debian 12's PHP and PHPUnit.
    container: { image: "rust:1-bookworm", options: --init }
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - uses: actions/setup-go@v5
        with: { go-version: stable, cache: false }
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.15" }
      - run: git config --global --add safe.directory "$PWD"
      - run: make test
        env:
          RELEASED: ${{ github.event.pull_request.base.sha }}
