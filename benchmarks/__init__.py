"""Speed, measured beside a baseline in the same run. Run one as `python -m benchmarks.NAME`."""
