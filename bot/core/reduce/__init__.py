"""What may be run, when two failures are the same, and the smaller variants of a reproducer that are worth a try."""
