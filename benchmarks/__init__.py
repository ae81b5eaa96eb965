"""Benchmarks. Each module has `run(options)`, which yields its figures."""
