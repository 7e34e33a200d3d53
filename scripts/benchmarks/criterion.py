"""Which criterion should tuning use? The test scores of the trials that each candidate chooses.

It runs on the six tables and the seeds on which constants are chosen, and not on the board's seeds.
"""

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed

from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request
from pu_bench.experiments.running.execution import Split
from pu_bench.experiments.running.sources import Source
from pu_bench.experiments.running.trials import predictions
from pu_bench.methods.together import fit_all
from pu_bench.methods.tuning import Criterion, estimated_rates, rows_to_hold_out
from pu_bench.metrics import classification_metrics
from pu_bench.scoring import lee_liu

TABLES, SEEDS = ("chess", "grid_stability", "letter", "splice", "thyroid", "wine_quality"), (1,)
GRID = "method=nnpu,ramp,trunc_logistic,naive,weighted_logistic,boosting noise.rate=0,0.2,0.4"
PROBLEM = ["table", "seed", "rate", "method"]


def candidates(criterion: Criterion, scores: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    s = criterion.labelled
    return {
        "AUC of P against U": criterion.auc(scores),
        "Lee and Liu's": lee_liu(s, predicted),
        "balanced accuracy of P against U": predicted[s].mean() - predicted[~s].mean(),
        "estimated accuracy": criterion.accuracy(predicted),
        "mean of estimated accuracy and AUC": criterion(scores, predicted),
    }


def measure(table: str, seed: int) -> pd.DataFrame:
    """A row for each trial: its criteria, and its own test scores, without the last fit on all rows."""
    torch.set_num_threads(1)
    lines = f"{GRID} dataset={table} seed={seed} tuning=labels split.train_rows=2000".split()
    cells, rows = Grid(Request(tuple(lines), multirun=True)).cells, []
    split = Split(cells[0], Source.of(cells[0]).load(seed)[0])
    X, X_test = split.features
    for rate in dict.fromkeys(cell.value("noise.rate") for cell in cells):
        own = [cell for cell in cells if cell.value("noise.rate") == rate]
        s, prior = split.sample(own[0]).s, split.prior(own[0], X)
        out = rows_to_hold_out(s, seed)
        rates = estimated_rates(X, s, "single_set", seed)
        criterion = Criterion.by_labels(s[out], "single_set", rates)
        oracle = Criterion.by_truth(split.y_train[out], criterion.population)
        trials = [(c, t, c.estimator(t, prior=prior)) for c in own for t in c.condition.trials]
        errors = fit_all(X[~out], [(estimator, s[~out].astype(int)) for *_, estimator in trials])
        for (cell, trial, estimator), error in zip(trials, errors, strict=True):
            if not error:
                held_out, (scores, calls) = (
                    predictions(estimator, x)[:2] for x in (X[out], X_test)
                )
                test = classification_metrics(split.y_test, calls, scores)
                rows.append(
                    dict(zip(PROBLEM, (table, seed, rate, cell.value("method")), strict=True))
                    | {"accuracy": 100 * test["accuracy"], "AUC": 100 * test["roc_auc"]}
                    | {"no tuning": float(not trial), **candidates(criterion, *held_out)}
                    | {"the oracle": oracle(*held_out)}
                )
    return pd.DataFrame(rows)


def main() -> None:
    parts = Parallel(-1)(delayed(measure)(table, seed) for table in TABLES for seed in SEEDS)
    trials, scores = pd.concat(parts, ignore_index=True), ["accuracy", "AUC"]
    chosen = {
        name: trials.loc[trials.groupby(PROBLEM)[name].idxmax(), scores].mean()
        for name in trials.columns.drop([*PROBLEM, *scores])
    }
    print(pd.DataFrame(chosen).T.round(1).to_string())


if __name__ == "__main__":
    main()
