"""The maintainers' dashboard."""
