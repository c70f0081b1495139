"""Private. Benchmarks that users can run."""
