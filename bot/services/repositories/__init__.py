"""Which repositories are served, with their settings, labels and write pacing."""
