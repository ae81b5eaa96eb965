# Save as .github/workflows/crash-triage.yml, and start it once by hand to read the tracker's history.
name: Crash triage

on:
  issues:
    types: [opened, edited, reopened]
  issue_comment:
    types: [created, edited, deleted]
  # GitHub drops a cache after seven idle days, and an event's run catches up on only 500 changed issues.
  schedule:
    - cron: "23 */6 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  triage:
    # On a pull request, the bot speaks only when asked. An App's comments need no run, and must displace none.
    if: >-
      github.event.issue && (!github.event.issue.pull_request || contains(github.event.comment.body, '/triage'))
      && (github.event_name == 'issues' || github.event.sender.type != 'Bot')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read # The settings file.
      issues: write
      pull-requests: write # Answering /triage on a pull request.
    # One run at a time on an issue, so that it gets one comment. GitHub cancels a waiting run when another arrives,
    # and that one does the work of both. The group is the job's, so that a skipped job cancels nothing.
    concurrency:
      group: crash-triage-issue-${{ github.event.issue.number }}
      cancel-in-progress: false
    steps:
      - uses: OWNER/crash-triage@v0.1.0

  history:
    if: ${{ !github.event.issue }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      actions: write # Deleting the caches that a newer one replaces.
      contents: read
      issues: read
    concurrency:
      group: crash-triage-history
      cancel-in-progress: false
    steps:
      - uses: OWNER/crash-triage@v0.1.0
