"""The figures under "The defaults" in docs/results.md. It takes about five minutes on one core."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from pu_bench import estimate_prior, list_methods, make_estimator
from pu_bench.data.noise import contaminate
from pu_bench.data.samples import Labeling, draw_sample
from pu_bench.data.splitting import preprocess, split_rows, with_prior
from pu_bench.data.tables import bundled
from pu_bench.errors import FitWarning
from pu_bench.seeds import stream

SEEDS = range(1000, 1005)  # the constants were chosen on lower seeds, and on the first six tables
CHOSEN_ON = ["chess", "grid_stability", "letter", "splice", "thyroid", "wine_quality"]
OTHERS = ["landsat", "magic", "nursery", "page_blocks", "pendigits", "segment"]
NETWORKS = ["nnpu", "ramp", "trunc_logistic", "dist_pu", "uu"]
ROWS = 3000

Case = tuple[str, float, Any, np.ndarray, np.ndarray]  # a name, the AUC to reach, X, s and y


def gaussians(prior: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, s and y for training rows and as many test rows. The best AUC is 0.93."""
    y = rng.random(2 * ROWS) < prior
    return rng.normal(size=(2 * ROWS, 6)) + 0.85 * y[:, None], y & (rng.random(2 * ROWS) < 0.5), y


def cases(seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    X, s, y = gaussians(0.3, rng)
    yield (
        "An income beside small features",
        0.85,
        np.c_[X / 100, rng.lognormal(11, 0.6, len(y))],
        s,
        y,
    )
    yield "Offsets and a constant", 0.85, np.c_[12 * X + 100, np.full(len(y), 2024)], s, y
    wild = X.copy()
    wild[0, :3] = 4e9
    yield "Three wild cells", 0.85, wild, s, y
    table = pd.DataFrame(X).add_prefix("x").mask(rng.random(X.shape) < 0.03)
    yield "Gaps and a category", 0.85, table.assign(kind=rng.choice(list("abc"), len(y))), s, y
    yield "5% positive", 0.80, *gaussians(0.05, rng)
    yield "2% positive", 0.75, *gaussians(0.02, rng)
    yield "15 labels", 0.65, X, s & (s.cumsum() <= 15), y


def untidy_data() -> None:
    """Every method but the floor, on each case."""
    rows = []
    for seed in SEEDS:
        for case, least, X, s, y in cases(seed):
            for name in set(list_methods()) - {"naive"}:
                model = make_estimator(name, random_state=seed).fit(X[:ROWS], s[:ROWS])
                scores = model.decision_function(X[ROWS:])
                auc, called = roc_auc_score(y[ROWS:], scores), np.mean(scores > 0)
                rows.append((case, auc, auc < least, called in (0, 1)))
    found = pd.DataFrame(rows, columns=["case", "auc", "short", "one_class"]).groupby(
        "case", sort=False
    )
    counts = found[["short", "one_class"]].sum()
    print(found["auc"].agg(["size", "mean", "min"]).join(counts).round(3).to_string())


def rare_tables() -> None:
    """The twelve tables, cut to 5% positive, with a fifth of the labels wrong."""
    rows = []
    for table in CHOSEN_ON + OTHERS:
        data = bundled(name=table)
        for seed in SEEDS:
            rng = stream(seed, "split")
            train, test = (with_prior(r, data.y, 0.05, rng) for r in split_rows(data.y, 0.3, rng))
            frame = pd.DataFrame(data.X)
            X, X_test = preprocess(frame.iloc[train], frame.iloc[test], "auto")
            s = draw_sample(
                data.y[train], Labeling(), "single_set", partial(contaminate, rate=0.2), seed
            ).s
            row: dict[str, Any] = {"tables": "chosen on" if table in CHOSEN_ON else "others"}
            for prior in ("corrected", "bbe"):
                found = estimate_prior(X, s, prior, prepare=False, random_state=seed)
                row[f"error in the prior, {prior}"] = abs(found - data.y[train].mean())
            models = {
                "balanced logistic": LogisticRegression(class_weight="balanced", max_iter=1000)
            }
            for name in NETWORKS:
                build = partial(make_estimator, name, prepare=False, random_state=seed)
                models |= {name: build(), f"{name}, balance=False": build(balance=False)}
            for name, model in models.items():
                row[name] = roc_auc_score(data.y[test], model.fit(X, s).decision_function(X_test))
            rows.append(row)
    by_tables = pd.DataFrame(rows).groupby("tables").mean().T
    print(by_tables.assign(all=by_tables.mean(axis=1)).round(3).to_string())


def ratio(one: Callable[[], object], other: Callable[[], object]) -> float:
    """Of their best times in nine turns."""
    times = np.zeros((9, 2))
    for turn, side in np.ndindex(times.shape):
        start = time.perf_counter()
        (one, other)[side]()
        times[turn, side] = time.perf_counter() - start
    return float(np.divide(*times.min(axis=0)))


def speed() -> None:
    for table in ("grid_stability", "letter", "nursery"):
        data = bundled(name=table)
        rows = stream(0, "rows").permutation(len(data.y))[:5000]
        X, y = preprocess(pd.DataFrame(data.X).iloc[rows], data.X[:1], "auto")[0], data.y[rows]
        s = y & (np.arange(len(y)) % 2 == 0)
        prior = ratio(partial(estimate_prior, X, s), partial(estimate_prior, X, s, "bbe"))
        build = partial(make_estimator, "nnpu", prior=y.mean(), random_state=0)
        published = build(balance=False, prepare=False)
        fit = ratio(partial(build().fit, X, s), partial(published.fit, X, s))
        print(f"{table}: corrected takes {prior:.1f} times bbe's time, and nnpu {fit:.2f} times")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore", category=FitWarning), threadpool_limits(1):
        speed()
        rare_tables()
        untidy_data()
