# Tests every pull request, from forks too, on a cluster on the runner. It uses no secret.
name: Scalebed

on:
  pull_request:
  # Pull requests can read the tool cache that these runs fill.
  push:
    branches: [main, master]

permissions:
  contents: read

concurrency:
  group: scalebed-on-runner-${{ github.ref }}
  cancel-in-progress: false

env:
  STACK: local # Any stack whose platform is local or kind.
  TENANT: e2e
  PR: ${{ github.event.pull_request.number }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/scalebed
        with:
          stack: ${{ env.STACK }}
          pr: ${{ env.PR }}
          tenant: ${{ env.TENANT }}
          cache: true
          run: sh stacks/e2e.sh
