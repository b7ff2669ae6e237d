# Tests an approved pull request on a cloud or shared cluster. It is off until the repository's
# variable SCALEBED_CLOUD_STACK names a stack.
#
# Jobs with credentials run only the default branch's code. The pull request's code runs in the job
# "test", which must never get a secret, an environment or a permission to write.
#
# The one exception is off by default: the variable SCALEBED_PR_CHARTS has "up" install the pull
# request's own charts. Read about its risk in Scalebed's docs/github-actions.md first.
name: Scalebed cloud

on:
  pull_request_target:
    types: [opened, reopened, synchronize]

permissions: {}

concurrency:
  group: scalebed-${{ vars.SCALEBED_CLOUD_STACK }}-pr-${{ github.event.pull_request.number }}
  cancel-in-progress: false

env:
  STACK: ${{ vars.SCALEBED_CLOUD_STACK }}
  TENANT: e2e
  PR: ${{ github.event.pull_request.number }}

jobs:
  approve:
    if: vars.SCALEBED_CLOUD_STACK != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    environment: scalebed-approval
    permissions:
      actions: read
    steps:
      # GitHub makes a missing environment by itself, with no reviewers, and lets the job through.
      - name: See that somebody approved
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          reviews=$(gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/approvals")
          if ! jq -e 'any(.state == "approved" and any(.environments[]; .name == "scalebed-approval"))' <<< "$reviews"; then
            echo "::error::Nobody approved this run. Give the environment scalebed-approval required reviewers."
            exit 1
          fi

  up:
    needs: approve
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: scalebed-cloud
    permissions:
      contents: read
      id-token: write
    env: &credentials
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
      - if: vars.SCALEBED_PR_CHARTS != ''
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: pull-request
          persist-credentials: false
          allow-unsafe-pr-checkout: true
      - name: Take the pull request's charts, and nothing else of it
        if: vars.SCALEBED_PR_CHARTS != ''
        id: charts
        shell: bash
        env:
          CHARTS: ${{ vars.SCALEBED_PR_CHARTS }}
        run: |
          # Out of the workspace, where a package manager could find its scripts.
          copy=$RUNNER_TEMP/pull-request
          mv pull-request "$copy"
          refuse() { echo "::error::SCALEBED_PR_CHARTS: $1"; exit 1; }
          set -f
          overrides=()
          for entry in ${CHARTS//$'\r'/}; do
            [[ $entry =~ ^([a-z0-9-]+)=([[:alnum:]_./-]+)$ ]] || refuse "$entry is not NAME=FOLDER."
            key=tenants.$TENANT.charts.${BASH_REMATCH[1]} folder=${BASH_REMATCH[2]%/}
            # Helm follows links, and would put this runner's files into a chart's objects.
            files=$(git -C "$copy" ls-tree -r HEAD -- "$folder/")
            if grep -qv '^100' <<< "$files" || [ ! -f "$copy/$folder/Chart.yaml" ]; then
              refuse "the pull request's $folder must be a chart, with no link or submodule."
            fi
            overrides+=("$key.chart=$copy/$folder" "$key.version=null" "$key.digest=null")
          done
          printf '%s\n' 'set<<END' "${overrides[@]}" END >> "$GITHUB_OUTPUT"
      - uses: ./.github/actions/scalebed
        with:
          stack: ${{ env.STACK }}
          set: ${{ steps.charts.outputs.set }}
          pr: ${{ env.PR }}
          tenant: ${{ env.TENANT }}
          unlock: true

  # Runs beside "test", and encrypts the tenant's kubeconfig for the key that "test" has just made.
  seal:
    needs: up
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    environment: scalebed-cloud
    permissions:
      actions: read
      contents: read
      id-token: write
    env: *credentials
    steps:
      - name: Wait for the public key
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          until gh run download "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --name "public-key-$GITHUB_RUN_ATTEMPT" --dir "$RUNNER_TEMP/key"; do
            sleep 5
          done
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/scalebed
      - name: Seal the tenant's kubeconfig and variables
        working-directory: __FOLDER__
        run: scalebed seal "$STACK" --pr "$PR" --tenant "$TENANT" --to "$RUNNER_TEMP/key/public.pem" > "$RUNNER_TEMP/sealed.json"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: sealed-${{ github.run_attempt }}
          path: ${{ runner.temp }}/sealed.json
          retention-days: 1

  test:
    needs: up
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      actions: read
      contents: read
    steps:
      - name: Make a key that never leaves this runner
        run: |
          openssl genpkey -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:3072 -out "$RUNNER_TEMP/private.pem"
          openssl pkey -in "$RUNNER_TEMP/private.pem" -pubout -out "$RUNNER_TEMP/public.pem"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: public-key-${{ github.run_attempt }}
          path: ${{ runner.temp }}/public.pem
          retention-days: 1
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/scalebed
      - name: Wait for the tenant's kubeconfig and variables
        timeout-minutes: 20
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          until gh run download "$GITHUB_RUN_ID" --repo "$GITHUB_REPOSITORY" --name "sealed-$GITHUB_RUN_ATTEMPT" --dir "$RUNNER_TEMP/sealed"; do
            sleep 5
          done
          scalebed unseal "$RUNNER_TEMP/sealed/sealed.json" --key "$RUNNER_TEMP/private.pem" --kubeconfig "$RUNNER_TEMP/kubeconfig" --github
      # By its hash, so that a push after the approval changes nothing.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: pull-request
          persist-credentials: false
          allow-unsafe-pr-checkout: true
      - name: Run the pull request's suite
        working-directory: pull-request/__FOLDER__
        run: sh stacks/e2e.sh

  down:
    needs: [approve, up, seal, test]
    if: always() && needs.approve.result == 'success'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    environment: scalebed-cloud
    permissions:
      contents: read
      id-token: write
    env: *credentials
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/scalebed
      - if: needs.test.result == 'failure'
        working-directory: __FOLDER__
        run: scalebed diagnose "$STACK" --pr "$PR" --tenant "$TENANT" --out "$RUNNER_TEMP/diagnostics"
      - if: needs.test.result == 'failure'
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: diagnostics-${{ github.run_attempt }}
          path: ${{ runner.temp }}/diagnostics
      - name: Take the stack down, unless the label keep-stack says otherwise
        if: always() && !contains(github.event.pull_request.labels.*.name, 'keep-stack')
        working-directory: __FOLDER__
        run: scalebed down "$STACK" --pr "$PR" --unlock
