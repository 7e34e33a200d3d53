from pu_bench.correction.projection import Projection  # noqa: F401
