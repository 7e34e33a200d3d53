"""Old names of `pu_bench.correction`, by which stored runs and saved models know it."""
