from pu_bench.correction.mixture import Mixture  # noqa: F401
