"""Stack traces: finding them, reading their frames, and telling the culprit from the noise."""
