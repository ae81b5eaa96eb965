"""Old issues: running them again, what that finds, and how triagers answer."""
