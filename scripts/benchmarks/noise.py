"""noise_aware on fresh seeds: its accuracy, its errors in π and η, and its intervals' coverage.

python -m scripts.benchmarks.noise [name ...]. Text needs PU_BENCH_TEST_DATA.
"""

import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from pu_bench.data import datasets
from pu_bench.data.datasets import Dataset
from pu_bench.data.labeling import draw_sample
from pu_bench.data.noise import contaminate
from pu_bench.data.splitting import Preprocess, preprocess, split_rows
from pu_bench.data.text import svmlight
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.registry import make_estimator
from pu_bench.seeds import stream

FIRST_SEED = 2000  # the method was developed on seeds below this
OUTSIDE = Path(os.environ.get("PU_BENCH_TEST_DATA", "."))


def table(seed: int) -> Dataset:
    """5,000 rows of 20 features, in four nearly separable clusters."""
    X, y = make_classification(
        5000, n_informative=5, class_sep=2, flip_y=0, weights=[0.7], random_state=seed
    )
    return Dataset(X, y == 1)


def sms(_: int) -> Dataset:
    labels, texts = pd.read_csv(OUTSIDE / "sms_spam.tsv", sep="\t", quoting=3).to_numpy().T
    return Dataset(texts, labels == "spam")


def swissprot(_: int) -> Dataset:
    return svmlight(files=[str(OUTSIDE / "swissprot" / name) for name in "PQN"])


# The loader, its preprocessing, the networks' batch size, and the number of seeds.
DATA: dict[str, tuple[Callable[[int], Dataset], Preprocess, int, int]] = {
    "synthetic": (lambda seed: datasets.synthetic(seed=seed), "standardize", 64, 30),
    "heart": (lambda _: datasets.heart(), "standardize", 32, 30),
    "mnist": (lambda _: datasets.mnist(positive=[0]), "center_pixels", 256, 3),
    "digits": (lambda _: datasets.digits(positive=[0, 2, 4, 6, 8]), "standardize", 64, 30),
    "table": (table, "standardize", 64, 30),
    "sms": (sms, "tfidf", 64, 3),
    "swissprot": (swissprot, "tfidf", 64, 3),
}


def measure(name: str, seed: int) -> list[dict[str, float]]:
    load, kind, batch_size, _ = DATA[name]
    data = load(seed)
    train, test = split_rows(data.y, 0.3, stream(seed, "split"))
    X, X_test = preprocess(data.X[train], data.X[test], kind)
    y, make = data.y[train], partial(make_estimator, random_state=seed)
    accuracy = partial(_accuracy, X_test, data.y[test])
    supervised, rows = accuracy(make("supervised", batch_size=batch_size).fit(X, y)), []
    for rate in (0.0, 0.2, 0.4, 0.6):
        s = draw_sample(y, 0.5, "single_set", partial(contaminate, rate=rate), seed).s
        prior, wrong = y.mean(), np.mean(~y[s])
        row = {"η": rate, "supervised": supervised}
        if rate == 0:
            row["nnpu"] = accuracy(make("nnpu", batch_size=batch_size).fit(X, s))
        if rate == 0.6:
            row["known"] = accuracy(
                make("noise_aware_known", prior=prior, noise_rate=wrong).fit(X, s)
            )
        if rate < 1 - prior - 0.05:
            model = make("noise_aware").fit(X, s)
            found = model.estimate_
            row |= {"noise_aware": accuracy(model), "estimable": found.estimable}
            row |= {"π error": abs(model.prior_ - prior), "η error": abs(model.noise_rate_ - wrong)}
            row["π covered"] = found.prior_interval[0] <= prior <= found.prior_interval[1]
            row["η covered"] = found.noise_rate_interval[0] <= wrong <= found.noise_rate_interval[1]
        rows.append(row)
    return rows


def _accuracy(X: np.ndarray, y: np.ndarray, model: PUClassifier) -> float:
    return 100 * float(model.score(X, y))


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)
    for name in sys.argv[1:] or list(DATA)[: None if "PU_BENCH_TEST_DATA" in os.environ else -2]:
        seeds = range(FIRST_SEED, FIRST_SEED + DATA[name][-1])
        rows = pd.DataFrame([row for seed in seeds for row in measure(name, seed)]).astype(float)
        print(
            f"{name}, {len(seeds)} seeds\n{rows.groupby('η').mean().round(3).to_string(na_rep='')}"
        )


if __name__ == "__main__":
    main()
