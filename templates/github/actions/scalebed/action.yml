name: Scalebed
description: >-
  Installs this repository's Scalebed and puts it on PATH. Logs in to Azure if ARM_CLIENT_ID is set.
  With a stack, brings it up and gives its variables to the later steps.

inputs:
  stack:
    description: The stack to bring up. Without one, only the set-up is done.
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
      run: npm ci --no-audit --no-fund

    - name: Find Scalebed and its tools
      id: tools
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        modules=$(npm root)
        echo "$modules/.bin" >> "$GITHUB_PATH"
        pins=$(cat "$modules"/scalebed/{package.json,tools/conda.json,tools/go/*/*} | sha256sum)
        stacks=$(git ls-files --stage '*Pulumi.*.yaml' | sha256sum)
        {
          echo "pins=${pins%% *}"
          echo "stacks=${stacks%% *}"
          echo "folder=${SCALEBED_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/scalebed}/tools"
        } >> "$GITHUB_OUTPUT"

    - if: inputs.cache == 'true'
      id: cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.tools.outputs.folder }}
        key: scalebed-${{ runner.os }}-${{ runner.arch }}-${{ steps.tools.outputs.pins }}-${{ inputs.stack }}-${{ steps.tools.outputs.stacks }}
        restore-keys: scalebed-${{ runner.os }}-${{ runner.arch }}-${{ steps.tools.outputs.pins }}-

    # For an Azure Blob backend or a Key Vault key. Pulumi's provider asks for its own tokens.
    - if: env.ARM_CLIENT_ID != ''
      uses: azure/login@f5d393ae46f8fde4be8b75f32e3fc50e654ad0ca # v3.0.1
      with:
        client-id: ${{ env.ARM_CLIENT_ID }}
        tenant-id: ${{ env.ARM_TENANT_ID }}
        subscription-id: ${{ env.ARM_SUBSCRIPTION_ID }}

    - name: Bring the stack up, and export its variables
      if: inputs.stack != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STACK: ${{ inputs.stack }}
        PR: ${{ inputs.pr }}
        TENANT: ${{ inputs.tenant }}
        UNLOCK: ${{ inputs.unlock == 'true' && '--unlock' || '' }}
      run: |
        scalebed up "$STACK" ${PR:+--pr "$PR"} ${UNLOCK:+"$UNLOCK"}
        scalebed env "$STACK" ${PR:+--pr "$PR"} ${TENANT:+--tenant "$TENANT"} --github

    # Now, not after the job: a failing suite must not cost the next run the builds.
    - if: inputs.cache == 'true' && inputs.stack != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.tools.outputs.folder }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
