"""The measurements behind the manual's figures: python -m scripts.benchmarks [name ...]."""
