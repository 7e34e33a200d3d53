"""A run's model as an MLflow model, which `mlflow.pyfunc.load_model` opens through this module.

MLflow's own file names this module, so it must keep its place.
"""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy import sparse

from pu_bench.arrays import FeaturesLike
from pu_bench.data.conversion import as_pixel_rows
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.errors import InputError
from pu_bench.saved import container
from pu_bench.saved.names import public_name
from pu_bench.saved.objects import build, stored_in
from pu_bench.scoring import ranking_scores

DESCRIPTION, CONTENT = "model/MLmodel", f"model/{container.FILE}"


@dataclass(frozen=True)
class RunModel:
    """A run's estimator behind its preprocessing, so that it takes rows as the data set has them."""

    preprocessor: Preprocessor
    estimator: Any

    def predict(self, rows: FeaturesLike, params: None = None) -> pd.DataFrame:
        """The `score` and the `prediction` of each row, as in the run's scores.csv."""
        if self.preprocessor.kind != "columns" and not sparse.issparse(rows):
            array = np.asarray(rows)
            array = array.reshape(len(array)) if self.preprocessor.takes_text else array
            rows = as_pixel_rows(array)[0] if array.ndim > 2 else array
        X = self.preprocessor.transform(rows)
        scores, predicted = ranking_scores(self.estimator, X), self.estimator.predict(X) == 1
        return pd.DataFrame({"score": scores, "prediction": predicted.astype(int)})


def model_files(preprocessor: Preprocessor, estimator: Any) -> dict[str, bytes]:
    """Raises whatever keeps the model from being saved, or from being opened again."""
    content = container.dumps({"preprocessor": preprocessor, "estimator": estimator})
    build(model := container.read(content))
    return {CONTENT: content, DESCRIPTION: description(container.foreign_names(model))}


def encoder_names(content: bytes) -> list[str]:
    """The names or folders of the pretrained encoders in a saved model. Nothing in it is built."""
    parts = stored_in(container.read(content))
    return [part.state["name"] for part in parts if part.name == "Pretrained"]


def description(trusted: Sequence[str]) -> bytes:
    """The MLmodel file. `trusted` are the classes beyond scikit-learn's and ours that may be built."""
    flavor = {
        "loader_module": __name__,
        "data": Path(CONTENT).name,
        "python_version": platform.python_version(),
        "config": {"trusted": list(trusted)},
    }
    return yaml.safe_dump({"flavors": {"python_function": flavor}}).encode()


def _load_pyfunc(path: str, model_config: Mapping[str, Any]) -> RunModel:
    """MLflow calls a model's `loader_module` by this name."""
    model = container.read(Path(path).read_bytes())
    trusted = [public_name(name) for name in model_config["trusted"]]
    if others := [name for name in container.foreign_names(model) if name not in trusted]:
        raise InputError(
            f"the model holds {', '.join(others)}. If you trust its author, give load_model "
            f"model_config={ {'trusted': [*trusted, *others]} }"
        )
    return RunModel(**build(model))
