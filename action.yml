name: crash-triage
description: Labels compiler crash reports, finds their duplicates and gives a command to reproduce them.
branding:
  icon: alert-triangle
  color: red

inputs:
  minutes:
    description: How long a scheduled or manual run may spend on reading history. The next run goes on from there.
    default: "30"
  cache-private:
    description: >-
      Keep the history of a private repository. Every workflow of the repository can read the cache, including those
      that run for pull requests from forks.
    default: "false"
  verify:
    description: Run and minimise reproducers. An earlier step must install bubblewrap and the compilers.
    default: "false"
  toolchains:
    description: Folders that hold your own builds of the compilers, separated by commas.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/crash-triage-venv"
        "$RUNNER_TEMP/crash-triage-venv/bin/pip" install --quiet --no-compile --disable-pip-version-check "$SOURCE"

    # A key is written only once, so each run has its own and restores the newest.
    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crash-triage/action
        key: crash-triage-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: crash-triage-

    # The event is read from its file. Nothing that a stranger wrote passes through an expression or a shell.
    - name: Run
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        DATA_DIR: ${{ runner.temp }}/crash-triage
        MINUTES: ${{ inputs.minutes }}
        CACHE_PRIVATE: ${{ inputs.cache-private }}
        VERIFY: ${{ inputs.verify }}
        TOOLCHAINS: ${{ inputs.toolchains }}
      run: |
        "$RUNNER_TEMP/crash-triage-venv/bin/crash-triage" action --minutes "$MINUTES" --cache-private "$CACHE_PRIVATE"

    # Even after a failure, since every page that was read is kept with its cursor.
    - id: kept
      name: Look for history to save
      if: ${{ !cancelled() && !startsWith(github.event_name, 'issue') }}
      shell: bash
      run: |
        if [ -d "$RUNNER_TEMP/crash-triage/action" ]; then echo "history=true" >> "$GITHUB_OUTPUT"; fi

    - if: ${{ !cancelled() && steps.kept.outputs.history }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crash-triage/action
        key: ${{ steps.restore.outputs.cache-primary-key }}
