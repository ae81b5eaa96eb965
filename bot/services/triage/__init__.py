"""A visit to one issue, in order: deliveries, visiting, snapshots, observing, commands, publishing."""
