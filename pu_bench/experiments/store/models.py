"""A run's model as an MLflow model, which `mlflow.pyfunc.load_model` opens through this module.

Saved models name this module, so it must keep its place. They are skops files and not pickles, so
opening one builds only the classes that it is allowed to.
"""

import io
import json
import platform
import zipfile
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
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.tables.retyping import typed_for
from pu_bench.errors import InputError
from pu_bench.scoring import ranking_scores

FORMAT = 2
DESCRIPTION, CONTENT = "model/MLmodel", "model/model.skops"


@dataclass(frozen=True)
class RunModel:
    """A run's estimator behind its preprocessing, so that it takes rows as the data set has them."""

    preprocessor: Preprocessor
    estimator: Any

    def predict(self, rows: FeaturesLike, params: None = None) -> pd.DataFrame:
        """The `score` and the `prediction` of each row, as in the run's scores.csv."""
        if self.preprocessor.kind == "columns":
            X = self.preprocessor.transform(typed_for(self.preprocessor.fitted, rows))
        elif not sparse.issparse(rows):
            array = np.asarray(rows)
            array = array.reshape(len(array)) if self.preprocessor.takes_text else array
            X = self.preprocessor.transform(as_pixel_rows(array)[0] if array.ndim > 2 else array)
        else:
            X = self.preprocessor.transform(rows)
        scores, predicted = ranking_scores(self.estimator, X), self.estimator.predict(X) == 1
        return pd.DataFrame({"score": scores, "prediction": predicted.astype(int)})


def model_files(preprocessor: Preprocessor, estimator: Any) -> dict[str, bytes]:
    """Raises whatever keeps the model from being saved, or from being opened again."""
    from pu_bench.tabular import skops_files

    content = skops_files.dumps(
        {"format": FORMAT, "preprocessor": preprocessor, "estimator": estimator}
    )
    own_classes = skops_files.foreign_types(content)
    skops_files.loads(content, own_classes)
    return {CONTENT: content, DESCRIPTION: description(own_classes)}


def encoder_names(content: bytes) -> list[str]:
    """The names or folders of the pretrained encoders in a saved model. Nothing in it is built."""
    names = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__class__") == "Pretrained" and node["__module__"] == Pretrained.__module__:
            names.append(json.loads(node["content"]["content"]["name"]["content"]))
        return node

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        json.loads(archive.read("schema.json"), object_hook=note)
    return names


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
    from pu_bench.tabular import skops_files

    content, trusted = Path(path).read_bytes(), model_config["trusted"]
    if others := [name for name in skops_files.foreign_types(content) if name not in trusted]:
        raise InputError(
            f"the model holds {', '.join(others)}. If you trust its author, give load_model "
            f"model_config={ {'trusted': [*trusted, *others]} }"
        )
    saved = skops_files.loads(content, trusted)
    if (found := saved.pop("format", 1)) > FORMAT:
        raise InputError(f"the model has format {found}, and this pu-bench reads up to {FORMAT}")
    return RunModel(**saved)
