"""A repository's past: loading it from GitHub or an export, and replaying it."""
