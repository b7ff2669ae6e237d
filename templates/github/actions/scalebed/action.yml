name: Scalebed
description: >-
  Installs this repository's Scalebed and puts it on PATH. Logs in to Azure if ARM_CLIENT_ID is set.
  With a stack, either runs a suite on it, or brings it up and gives its variables to the later steps.

inputs:
  stack:
    description: The stack to bring up. Without one, only the set-up is done.
    default: ""
  run:
    description: A suite, as a script for bash. The stack then lives only as long as the suite runs.
    default: ""
  set:
    description: Overrides of the stack file, one PATH=VALUE on each line, as for --set.
    default: ""
  pr:
    description: A pull request's number, for that pull request's own stack.
    default: ""
  tenant:
    description: Export this tenant's kubeconfig, not the administrator's.
    default: ""
  unlock:
    description: Clear the lock of a dead run. Safe only inside the stack's concurrency group.
    default: "false"
  cache:
    description: Keep the stack's tools in GitHub's cache. Leave it off in a job with credentials.
    default: "false"
  artifact:
    description: The name under which a failure's diagnosis is uploaded. Empty for no upload.
    default: diagnostics-${{ github.run_attempt }}
  working-directory:
    description: The folder of Pulumi.yaml.
    default: __FOLDER__

runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: 24
        package-manager-cache: false

    - name: Install the packages
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COREPACK_ENABLE_DOWNLOAD_PROMPT: "0"
        YARN_NODE_LINKER: node-modules
      run: |
        # The nearest lock file says which package manager the repository uses.
        while :; do
          if [ -e pnpm-lock.yaml ]; then exec corepack pnpm install --frozen-lockfile
          elif grep -qs '^__metadata:' yarn.lock; then exec corepack yarn install --immutable
          elif [ -e yarn.lock ]; then exec corepack yarn install --frozen-lockfile --ignore-engines
          elif [ -e package-lock.json ] || [ -e npm-shrinkwrap.json ]; then exec npm ci --no-audit --no-fund
          elif [ -e .git ] || [ "$PWD" = / ]; then break
          fi
          cd ..
        done
        echo "::error::There is no lock file of npm, pnpm or Yarn. Commit the one that installs Scalebed."
        exit 1

    - name: Find Scalebed
      id: tools
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STACK: ${{ inputs.stack }}
      run: |
        until [ -e node_modules/scalebed/package.json ]; do
          if [ "$PWD" = / ]; then echo "::error::The lock file does not install Scalebed."; exit 1; fi
          cd ..
        done
        echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
        pins=$(find node_modules/scalebed/{package.json,tools} -type f | sort | xargs cat | git hash-object --stdin)
        {
          echo "key=scalebed-$RUNNER_OS-$RUNNER_ARCH-$pins-$STACK-"
          echo "folder=${SCALEBED_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/scalebed}/tools"
        } >> "$GITHUB_OUTPUT"

    - if: inputs.cache == 'true'
      id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.tools.outputs.folder }}
        key: ${{ steps.tools.outputs.key }}
        restore-keys: ${{ steps.tools.outputs.key }}

    # For an Azure Blob backend or a Key Vault key. Pulumi's provider asks for its own tokens.
    - if: env.ARM_CLIENT_ID != ''
      uses: azure/login@f5d393ae46f8fde4be8b75f32e3fc50e654ad0ca # v3.0.1
      with:
        client-id: ${{ env.ARM_CLIENT_ID }}
        tenant-id: ${{ env.ARM_TENANT_ID }}
        subscription-id: ${{ env.ARM_SUBSCRIPTION_ID }}

    - name: Bring the stack up, and run the suite or export the variables
      if: inputs.stack != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STACK: ${{ inputs.stack }}
        SUITE: ${{ inputs.run }}
        SET: ${{ inputs.set }}
        PR: ${{ inputs.pr }}
        TENANT: ${{ inputs.tenant }}
        UNLOCK: ${{ inputs.unlock == 'true' && '--unlock' || '' }}
      run: |
        up=("$STACK" ${PR:+--pr "$PR"} ${UNLOCK:+"$UNLOCK"})
        while read -r line; do
          if [ -n "$line" ]; then up+=("--set=$line"); fi
        done <<< "${SET//$'\r'/}"
        unset SET
        if [ -n "$SUITE" ]; then
          exec scalebed run "${up[@]}" ${TENANT:+--tenant "$TENANT"} \
            --diagnostics "$RUNNER_TEMP/diagnostics" -- bash -eo pipefail -c "$SUITE"
        fi
        tenant=("$STACK" ${PR:+--pr "$PR"} ${TENANT:+--tenant "$TENANT"})
        scalebed up "${up[@]}" || {
          status=$?
          # Bad input (2) changed nothing, and its message says all.
          [ "$status" = 2 ] || scalebed diagnose "${tenant[@]}" --out "$RUNNER_TEMP/diagnostics" || true
          exit "$status"
        }
        scalebed env "${tenant[@]}" --github

    - if: failure() && inputs.artifact != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/diagnostics
        if-no-files-found: ignore

    # A cache cannot be added to, so its key names the tools that it holds. A failed run's count too.
    - name: List the tools that are installed
      if: ${{ !cancelled() && inputs.cache == 'true' }}
      id: installed
      shell: bash
      env:
        FOLDER: ${{ steps.tools.outputs.folder }}
        KEY: ${{ steps.tools.outputs.key }}
      run: |
        if tools=$(ls "$FOLDER"/*/.complete 2>/dev/null); then
          echo "key=$KEY$(git hash-object --stdin <<< "$tools")" >> "$GITHUB_OUTPUT"
        fi

    - if: ${{ !cancelled() && inputs.cache == 'true' && steps.installed.outputs.key != '' && steps.installed.outputs.key != steps.cache.outputs.cache-matched-key }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.tools.outputs.folder }}
        key: ${{ steps.installed.outputs.key }}
