name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: false

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # A test runs the last release.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          cache: npm
      - id: tools
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/scalebed/tools
          key: tools-${{ matrix.runner }}-${{ hashFiles('tools/**', 'lib/host/tools/**') }}
          restore-keys: tools-${{ matrix.runner }}-
      - name: Download the tools, schemas and charts that the tests need
        run: npm run test:fetch -- --tools
      - if: steps.tools.outputs.cache-hit != 'true'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/scalebed/tools
          key: ${{ steps.tools.outputs.cache-primary-key }}
      - name: Let the tests make network namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # With an empty mirror the tests use what was downloaded above, and download nothing.
      - run: mkdir "$SCALEBED_TOOL_MIRROR" && .ci/run
        env:
          SCALEBED_TOOL_MIRROR: ${{ runner.temp }}/empty
