"""One call of a compiler: its tool, its options, its input's language, and what of it may be run."""
