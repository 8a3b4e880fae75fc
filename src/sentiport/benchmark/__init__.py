"""Benchmarks on public data. Each calls what users call, and adds rows to a CSV file."""
