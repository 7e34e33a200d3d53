"""A run's model as an MLflow model, which `mlflow.pyfunc.load_model` opens through this module.

MLflow's own file names this module, so it must keep its place.
"""

import platform
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import requires, version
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
from pu_bench.experiments.store.runs import MODEL
from pu_bench.saved import container
from pu_bench.saved.names import public_name
from pu_bench.saved.objects import Stored, build, describe, stored_in, with_texts
from pu_bench.saved.trees import own_form
from pu_bench.scoring import ranking_scores
from pu_bench.secrets import with_references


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
    parts = describe({"preprocessor": preprocessor, "estimator": estimator}, own_form)
    content = container.write(parts | {"estimator": with_texts(parts["estimator"], _by_reference)})
    build(model := container.read(content))
    return {MODEL: content} | descriptions(container.foreign_names(model))


def _by_reference(text: str) -> str | Stored:
    """A text that holds a secret is read from the environment when the model is opened."""
    kept = with_references(text)
    return text if kept == text else Stored("secret", [kept])


def holds_any(content: bytes, texts: Collection[str]) -> bool:
    """Whether one of these lies in a text of a saved model."""
    held: list[str] = []
    with_texts(container.read(content), held.append)
    return any(text in each for each in held for text in texts)


def encoder_names(content: bytes) -> list[str]:
    """The names or folders of the pretrained encoders in a saved model. Nothing in it is built."""
    parts = stored_in(container.read(content))
    return [part.state["name"] for part in parts if part.name == "Pretrained"]


def descriptions(trusted: Sequence[str]) -> dict[str, bytes]:
    """MLflow's files. `trusted` are the classes beyond scikit-learn's and ours that may be built."""
    python = platform.python_version()
    # Not pu-bench itself: pip would look for that name in an index, where it may be another's.
    needs = [line for line in requires("pu-bench") or () if "extra ==" not in line]
    flavor = {
        "loader_module": __name__,
        "data": Path(MODEL).name,
        "python_version": python,
        "env": {"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        "config": {"trusted": list(trusted)},
    }
    files = {
        "MLmodel": {"flavors": {"python_function": flavor}},
        "conda.yaml": {"dependencies": [f"python={python}", "pip", {"pip": needs}]},
        "python_env.yaml": {"python": python, "dependencies": ["-r requirements.txt"]},
    }
    texts = {name: yaml.safe_dump(content) for name, content in files.items()}
    texts["requirements.txt"] = "\n".join([f"# and pu-bench {version('pu-bench')}", *needs, ""])
    return {f"model/{name}": text.encode() for name, text in texts.items()}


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
