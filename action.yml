name: Sungari
description: Tests an Ethereum DApp by itself, through its real page

inputs:
  project:
    description: The project's folder, with its packages installed
    default: .
  time:
    description: How long the run may take, such as 60s or 5m
  shard:
    description: I/N, to be one of several runs. Findings then fail the merge, and not this step.
  merge:
    description: A folder that holds the outputs of the shards, one folder each. They are joined, and nothing is run.
  out:
    description: A folder of its own for the outputs, since it is cached whole. It must be the same for the shards and their merge.
    default: sungari-out
  baseline:
    description: A file of `sungari baseline`, whose findings do not fail the step
  fail-under:
    description: The share of the branches, in percent, below which the step fails
  arguments:
    description: More arguments for the command, one to a line
  cache:
    description: Whether to start from the corpus of the last run, and keep it for the next
    default: "true"
  upload-sarif:
    description: Whether to send the findings to code scanning, which needs the permission `security-events`
    default: "false"
  program:
    description: An installed Sungari, such as node_modules/.bin/sungari. Without it, the action builds and caches one.

outputs:
  status:
    description: Sungari's exit status
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* crates -type f -print0 | sort -z | xargs -0 shasum -a 256 | shasum -a 256)
        echo "hash=${ImageOS:-}-${hash%% *}" >>"$GITHUB_OUTPUT"

    - id: built
      if: inputs.program == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/sungari
        key: sungari-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: inputs.program == '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      # In the action's folder, the project's own Rust toolchain has no say.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path crates/sungari --root "$RUNNER_TEMP/sungari" --target-dir "$RUNNER_TEMP/sungari-target"

    # Saved at once, since findings fail the job.
    - if: inputs.program == '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/sungari
        key: ${{ steps.built.outputs.cache-primary-key }}

    - if: inputs.cache == 'true' && inputs.merge == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ inputs.out }}
        key: sungari-corpus:${{ inputs.project }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "sungari-corpus:${{ inputs.project }}:"

    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/deploy/action.sh"'
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_TIME: ${{ inputs.time }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_UNDER: ${{ inputs.fail-under }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PROGRAM: ${{ inputs.program }}

    # Every shard starts from the merged corpus, so none saves its own.
    - if: ${{ !cancelled() && steps.run.outputs.is-whole == 'true' && inputs.cache == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ inputs.out }}
        key: sungari-corpus:${{ inputs.project }}:${{ github.run_id }}-${{ github.run_attempt }}

    - if: ${{ !cancelled() && steps.run.outputs.is-whole == 'true' && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.out }}/report.sarif
        category: sungari:${{ inputs.project }}
