"""Installing releases of compilers, for `crash-triage toolchains`."""
