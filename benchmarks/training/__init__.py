"""The parts of `benchmarks.train`, which trains the attention network."""
