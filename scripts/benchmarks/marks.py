"""Test ROC-AUC on real marks, with no row checked and with 200, beside boosting and a plain forest.

All but `diabetes` are downloaded. Each has up to 8,000 rows, of which 30% are for testing.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import ExtraTreesClassifier

from pu_bench import make_estimator, rows_to_check
from pu_bench.data import real_marks
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.data.splitting import split_rows
from pu_bench.methods.references import PlainBoosting, SupervisedBoosting
from pu_bench.metrics import roc_auc

# The veto was made for kepler. The other constants were chosen on the first two.
CHOSEN_ON, OTHERS = ("diabetes", "defects", "kepler"), ("kidney", "spam_rules")
PLAIN = {"learning_rate": 0.05, "max_iter": 200, "max_depth": 4}  # reference/plain_boosting
SEEDS = range(1000, 1003)  # constants were chosen on lower ones


def measure(name: str, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    load, rng = getattr(real_marks, name), np.random.default_rng(seed)
    data = load() if name == "diabetes" else load(root="~/.cache/pu-bench")
    kept = rng.permutation(len(data.y))[:8000]
    train, test = (kept[rows] for rows in split_rows(data.y[kept], 0.3, rng))
    raw = getattr(data.X, "iloc", data.X)
    X, X_test = map(Preprocessor.of(raw[train], "auto").transform, (raw[train], raw[test]))
    s, y = data.observed[train], data.y[train]
    drawn, checked = rows_to_check(s, 200, seed), np.full(len(s), np.nan)
    checked[drawn] = y[drawn]

    new = partial(make_estimator, random_state=seed)
    models = {
        "plain boosting": PlainBoosting(**PLAIN, random_state=seed).fit(X, s),
        "boosting": new("boosting").fit(X, s),
        "noise_stack": (stack := new("noise_stack", prepare=False).fit(X, s)),
        "200 checked": new("noise_stack", prepare=False).fit(X, s, checked),
        "the 200 alone": ExtraTreesClassifier(300, random_state=seed).fit(X[drawn], y[drawn]),
        "supervised": SupervisedBoosting(random_state=seed).fit(X, y),
        "supervised, as plain": PlainBoosting(**PLAIN, random_state=seed).fit(X, y),
    }
    scores = {name: model.predict_proba(X_test)[:, 1] for name, model in models.items()}
    scores |= {f"its {name}": own.scores(X_test) for name, own in stack.model_.learners.items()}
    return {name: roc_auc(data.y[test], own) for name, own in scores.items()}


if __name__ == "__main__":
    names = (*CHOSEN_ON, *OTHERS)
    found = Parallel(-1)(delayed(measure)(name, seed) for name in names for seed in SEEDS)
    means = pd.DataFrame(found, np.repeat(names, len(SEEDS))).groupby(level=0, sort=False).mean().T
    means = means.assign(others=means[list(OTHERS)].mean(axis=1), all=means.mean(axis=1))
    print(means.round(3).to_string())
