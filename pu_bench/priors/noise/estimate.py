from pu_bench.correction.estimate import NoiseEstimate, corrected, estimate_noise  # noqa: F401
