"""Positive-unlabeled learning under label noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pu_bench.api.sweeps import load_runs, sweep
    from pu_bench.api.tables import fit_table
    from pu_bench.correction.estimate import estimate_noise
    from pu_bench.data.checked import rows_to_check
    from pu_bench.data.datasets import Dataset
    from pu_bench.methods.noise_corrected import NoiseCorrected
    from pu_bench.methods.registry import list_methods, make_estimator
    from pu_bench.priors.registry import estimate_prior
    from pu_bench.scoring import make_scorer

__all__ = [
    "Dataset",
    "NoiseCorrected",
    "estimate_noise",
    "estimate_prior",
    "fit_table",
    "list_methods",
    "load_runs",
    "make_estimator",
    "make_scorer",
    "rows_to_check",
    "sweep",
]

# Imported on first use, because scikit-learn and torch take seconds to load.
_HOMES = {
    "Dataset": "pu_bench.data.datasets",
    "NoiseCorrected": "pu_bench.methods.noise_corrected",
    "estimate_noise": "pu_bench.correction.estimate",
    "estimate_prior": "pu_bench.priors.registry",
    "fit_table": "pu_bench.api.tables",
    "list_methods": "pu_bench.methods.registry",
    "load_runs": "pu_bench.api.sweeps",
    "sweep": "pu_bench.api.sweeps",
    "make_estimator": "pu_bench.methods.registry",
    "make_scorer": "pu_bench.scoring",
    "rows_to_check": "pu_bench.data.checked",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pu_bench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
