"""Running inside a GitHub Actions workflow, where only a scheduled run can keep anything for later."""
