name: crash-triage
description: Labels compiler crash reports, finds their duplicates and gives a command to reproduce them.
branding:
  icon: alert-triangle
  color: red

inputs:
  token:
    description: >-
      An App's token, as actions/create-github-app-token makes it. Labels that an App adds start other workflows, such
      as one that notifies a team; those added with the workflow's own token do not. Give it to every job.
    default: ""
  minutes:
    description: How long a scheduled or manual run may spend on reading history. The next run goes on from there.
    default: "30"
  cache-private:
    description: >-
      Keep the history of a private repository. Every workflow of the repository can read the cache, including those
      that run for pull requests from forks.
    default: "false"
  verify:
    description: Run and minimise reproducers. An earlier step must install bubblewrap, or this one fails.
    default: "false"
  toolchains:
    description: Releases to install for `verify`, such as llvm@21..23, and folders of your own builds, with commas between.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # This Python finds its library only through LD_LIBRARY_PATH in a container, and on most self-hosted runners.
    # The launcher sets it, so that the job's other steps keep their own Python.
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        venv="$RUNNER_TEMP/crash-triage-venv"
        "$PYTHON" -m venv "$venv"
        cd "$GITHUB_ACTION_PATH"
        "$venv/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement requirements.txt
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q DATA_DIR=%q exec %q action "$@"\n' \
          "$LD_LIBRARY_PATH" "$RUNNER_TEMP/crash-triage" "$venv/bin/crash-triage" > "$RUNNER_TEMP/crash-triage-action"
        chmod +x "$RUNNER_TEMP/crash-triage-action"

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
        APP_TOKEN: ${{ inputs.token }}
        MINUTES: ${{ inputs.minutes }}
        CACHE_PRIVATE: ${{ inputs.cache-private }}
        VERIFY: ${{ inputs.verify }}
        WANTED_TOOLCHAINS: ${{ inputs.toolchains }}
      run: |
        "$RUNNER_TEMP/crash-triage-action" --minutes "$MINUTES" --cache-private "$CACHE_PRIVATE"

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

    - name: Delete old caches
      if: ${{ !cancelled() && steps.restore.outcome == 'success' && !startsWith(github.event_name, 'issue') }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        CACHE_PRIVATE: ${{ inputs.cache-private }}
      run: |
        "$RUNNER_TEMP/crash-triage-action" --tidy --cache-private "$CACHE_PRIVATE"
