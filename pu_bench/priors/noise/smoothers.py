from pu_bench.correction.smoothers import Graph, Identity, Kernel, Smoother  # noqa: F401
