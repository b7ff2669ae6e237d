# Removes a closed pull request's cloud stack, if it was kept or its run died. None of its code runs.
name: Scalebed close

on:
  pull_request_target:
    types: [closed]

permissions: {}

concurrency:
  group: scalebed-${{ vars.SCALEBED_CLOUD_STACK }}-pr-${{ github.event.pull_request.number }}
  cancel-in-progress: false

env:
  STACK: ${{ vars.SCALEBED_CLOUD_STACK }}
  PR: ${{ github.event.pull_request.number }}

jobs:
  down:
    if: vars.SCALEBED_CLOUD_STACK != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: scalebed-cloud
    permissions:
      contents: read
      id-token: write
    env:
      PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
      PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
      PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
      SHARED_KUBECONFIG: ${{ secrets.SHARED_KUBECONFIG }}
      ARM_USE_OIDC: true
      ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
      ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
      ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/scalebed
      - working-directory: __FOLDER__
        run: scalebed down "$STACK" --pr "$PR" --unlock
