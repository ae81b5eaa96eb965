"""What the dashboard shows of an issue, and the answers that people give there."""
