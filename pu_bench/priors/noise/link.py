from pu_bench.correction.link import Link  # noqa: F401
