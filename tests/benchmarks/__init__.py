"""Benchmarks. Each takes the folder of corpora as an argument; docs/benchmarks.md has the figures."""
