# For llvm/llvm-project, as .github/crash-triage.yml.

# Watch it on the dashboard for a week, then change this to `active`.
mode: shadow

# On a tracker this busy, a comment must tell something that the report did not.
comments: news-only

labels:
  # Each added label mails a team.
  target_precision: 0.95
  create: false
