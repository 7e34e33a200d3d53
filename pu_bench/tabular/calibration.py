from pu_bench.correction.calibration import Calibration  # noqa: F401  (saved models' name for it)
