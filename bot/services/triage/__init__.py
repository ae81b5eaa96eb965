"""A visit to one issue, in order: deliveries, triage, snapshots, observing, commands, publishing."""
