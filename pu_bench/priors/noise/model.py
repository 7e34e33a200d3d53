from pu_bench.correction.model import NoiseModel  # noqa: F401
