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
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          cache: npm
      - id: tools
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/scalebed/tools
          key: tools-${{ runner.arch }}-${{ hashFiles('tools/conda.json', 'tools/go/**', 'lib/host/tools/**') }}
          restore-keys: tools-${{ runner.arch }}-
      # The tests download no provider, so they need the Pulumi that Scalebed builds with its own.
      - name: Set the runner's Pulumi aside
        run: if found=$(command -v pulumi); then sudo mv "$found" "$found.unused"; fi
      - run: .ci/run
      - if: steps.tools.outputs.cache-hit != 'true'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/scalebed/tools
          key: ${{ steps.tools.outputs.cache-primary-key }}
