# For tensorflow/tensorflow, as .github/crash-triage.yml.

profile: tensorflow

labels:
  create: false
  never_apply:
    - "type:*"

# Most reproducers here are Python scripts, which the bot never runs.
verification:
  enabled: false
