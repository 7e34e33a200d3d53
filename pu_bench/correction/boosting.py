"""Trees boosted on the likelihood of noisy labels, so their score is f's logit, up to a shift."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.correction.rates import label_probability, log_likelihood
from pu_bench.priors.scores import Folds

MOST_ROUNDS, PATIENCE = 400, 25
ALWAYS = {
    "metric": "None",
    "deterministic": True,
    "force_col_wise": True,
    "feature_pre_filter": False,
    "verbosity": -1,
}
SETTINGS = ALWAYS | {
    "num_leaves": 12,
    "learning_rate": 0.1,
    "min_data_in_leaf": 10,
    "lambda_l2": 1.0,
    "feature_fraction_bynode": 0.5,
    "max_bin": 63,
}


@dataclass(frozen=True)
class Boosted:
    """The mean of the folds' models. They are kept as LightGBM's text, which holds no code."""

    models: list[str]

    def scores(self, X: Matrix) -> Scores:
        import lightgbm

        boosters = (lightgbm.Booster(model_str=text) for text in self.models)
        return np.mean([booster.predict(X, raw_score=True) for booster in boosters], axis=0)


def gradients(logits: Scores, s: Mask, e0: float, e1: float) -> tuple[Scores, Scores]:
    """The slope of −log P(s | x) in f's logit, and Fisher's information in place of its curvature.

    Examples
    --------
    >>> slope, information = gradients(np.zeros(1), np.ones(1), e0=0.0, e1=1.0)  # clean labels
    >>> float(slope[0]), float(information[0])
    (-0.5, 0.25)
    """
    f = expit(logits)
    p, rise = label_probability(f, e0, e1), (e1 - e0) * f * (1 - f)
    return (p - s) * rise / (p * (1 - p)), rise**2 / (p * (1 - p))


def fit_boosted(
    X: Matrix,
    s: Mask,
    w: RowWeights,
    folds: Folds,
    rates: tuple[float, float],
    seed: int,
    random_splits: bool = False,
) -> tuple[Boosted, Scores]:
    """Boost all the folds in step, and stop where the held-out labels together are likeliest."""
    import lightgbm

    e0, e1 = rates
    start = logit(np.clip((np.average(s, weights=w) - e0) / max(e1 - e0, 1e-9), 0.01, 0.99))
    settings = SETTINGS | {"objective": "none", "seed": seed, "extra_trees": random_splits}
    rows = lightgbm.Dataset(X, s.astype(float), params=settings, free_raw_data=False).construct()
    boosters = [lightgbm.Booster(settings, rows.subset(train.tolist())) for train, _ in folds]
    held_out = np.zeros(len(s))

    def objective(train: np.ndarray, scores: Scores, _: object) -> tuple[Scores, Scores]:
        slope, information = gradients(start + scores, s[train], e0, e1)
        return w[train] * slope, w[train] * information

    def keep(test: np.ndarray, scores: Scores, _: object) -> tuple[str, float, bool]:
        held_out[test] = scores  # LightGBM shows them only to a metric
        return "", 0.0, False

    for booster, (_, test) in zip(boosters, folds, strict=True):
        booster.add_valid(rows.subset(test.tolist()), "held out")
    best, best_round, best_scores = -np.inf, 1, held_out
    for done in range(1, MOST_ROUNDS + 1):
        for booster, (train, test) in zip(boosters, folds, strict=True):
            booster.update(fobj=partial(objective, train))
            booster.eval_valid(partial(keep, test))
        p = label_probability(expit(start + held_out), e0, e1)
        if (likelihood := log_likelihood(p, s, w)) > best:
            best, best_round, best_scores = likelihood, done, held_out.copy()
        if done - best_round >= PATIENCE:
            break
    return Boosted([booster.model_to_string(best_round) for booster in boosters]), best_scores
