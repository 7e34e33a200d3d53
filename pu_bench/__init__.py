"""Positive-unlabeled learning under label noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pu_bench.api.sweeps import load_runs as load_runs
    from pu_bench.api.sweeps import sweep as sweep
    from pu_bench.api.tables import fit_table as fit_table
    from pu_bench.correction.estimate import estimate_noise as estimate_noise
    from pu_bench.correction.random_labeling import random_labeling_test as random_labeling_test
    from pu_bench.data.checked import rows_to_check as rows_to_check
    from pu_bench.data.datasets import Dataset as Dataset
    from pu_bench.methods.noise_corrected import NoiseCorrected as NoiseCorrected
    from pu_bench.methods.registry import list_methods as list_methods
    from pu_bench.methods.registry import make_estimator as make_estimator
    from pu_bench.priors.registry import estimate_prior as estimate_prior
    from pu_bench.scoring import make_scorer as make_scorer
    from pu_bench.tables.model import load as load

# Imported on first use, because scikit-learn and torch take seconds to load.
_HOMES = {
    "Dataset": "pu_bench.data.datasets",
    "NoiseCorrected": "pu_bench.methods.noise_corrected",
    "estimate_noise": "pu_bench.correction.estimate",
    "estimate_prior": "pu_bench.priors.registry",
    "fit_table": "pu_bench.api.tables",
    "list_methods": "pu_bench.methods.registry",
    "load": "pu_bench.tables.model",
    "load_runs": "pu_bench.api.sweeps",
    "sweep": "pu_bench.api.sweeps",
    "make_estimator": "pu_bench.methods.registry",
    "make_scorer": "pu_bench.scoring",
    "random_labeling_test": "pu_bench.correction.random_labeling",
    "rows_to_check": "pu_bench.data.checked",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pu_bench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
