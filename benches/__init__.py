"""Benchmarks beside other miners. Run `scripts/bench --help`."""
