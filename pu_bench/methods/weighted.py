"""Methods that take unlabelled rows as noisy negatives, and make their errors cheaper."""

from abc import abstractmethod

import numpy as np

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Positive
from pu_bench.correction.folds import fit_copy, out_of_fold
from pu_bench.data.matrices import total_variance
from pu_bench.data.splitting import stratified_mask
from pu_bench.data.weights import or_ones
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import (
    Learner,
    WrapsLearner,
    make_learner,
)
from pu_bench.priors.scores import folds
from pu_bench.scoring import lee_liu, ranking_scores
from pu_bench.seeds import stream

MOST_TUNING_ROWS = 20_000  # or as many as hold 100 of the rarer kind

Costs = tuple[float, float]  # of an error on a labelled row, and on an unlabelled one


class _CostSensitive(WrapsLearner):
    """Fits `estimator` with the costs that score best by Lee and Liu's criterion in three folds.

    The costs are row weights, which for an SVM or a logistic regression multiply its C.

    Attributes
    ----------
    costs_ : tuple of two floats
        The costs used, of an error on a labelled row and on an unlabelled one.
    model_ : classifier
        The fitted `estimator`.
    """

    @abstractmethod
    def _candidates(self, share: float, unit: float) -> list[Costs]:
        """The costs to try, if this `share` is labelled. `unit` is the cost that suits X's scale."""

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        learner, w = make_learner(self.estimator, X, seed), or_ones(self.training_weights, len(s))
        unit = 1 / total_variance(X) if self._is_linear else 1.0  # a kernel does its own scaling
        candidates = self._candidates(float(np.average(s, weights=w)), unit)
        share = min(1, max(MOST_TUNING_ROWS / len(s), 100 / min(s.sum(), (~s).sum())))
        sample = stratified_mask(s, share, stream(seed, "tuning"))
        rows, labelled = X[sample], s[sample]

        def criterion(costs: Costs) -> float:
            splits, weights = folds(labelled, seed, most=3), w[sample] * np.where(labelled, *costs)
            scores, _ = out_of_fold(learner, rows, labelled, splits, ranking_scores, weights)
            return lee_liu(labelled, scores > 0, self.scenario, w[sample])

        self.costs_ = max(candidates, key=criterion) if candidates[1:] else candidates[0]
        self.model_ = fit_copy(learner, X, s, w * np.where(s, *self.costs_))


@with_parameters
class WeightedLogistic(_CostSensitive):
    """Logistic regression of labelled against unlabelled rows, the two sets weighing the same.

    A true positive then has a weighted probability above one half, and a negative below.

    Parameters
    ----------
    C : float or None
        Scales both weights, so a lower one regularises more. None chooses it in three folds.

    References
    ----------
    Lee and Liu (2003), Learning with positive and unlabeled examples using weighted logistic
    regression.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = WeightedLogistic(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    C: Positive | None = None
    estimator: Learner = "logistic"

    def _candidates(self, share: float, unit: float) -> list[Costs]:
        strengths = [self.C] if self.C else [unit * C for C in (0.3, 1, 3, 10, 30)]
        return [(C * (1 - share), C * share) for C in strengths]


@with_parameters
class BiasedSVM(_CostSensitive):
    """An SVM whose errors cost more on labelled rows than on unlabelled ones.

    Parameters
    ----------
    C_positive : float or None
        The cost on labelled rows. None chooses it in three folds.
    C_unlabelled : float or None
        The cost on unlabelled rows. None chooses it in three folds.
    weight_ratio : float or None
        Sets the cost that is not given from the other: the labelled rows together weigh this many
        times as much as the unlabelled ones. None chooses from 0.5, 1 and 2 in three folds.

    References
    ----------
    Liu, Dai, Li, Lee and Yu (2003), Building text classifiers using positive and unlabeled
    examples.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = BiasedSVM(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    C_positive: Positive | None = None
    C_unlabelled: Positive | None = None
    weight_ratio: Positive | None = None

    def _candidates(self, share: float, unit: float) -> list[Costs]:
        if self.C_positive and self.C_unlabelled:
            return [(self.C_positive, self.C_unlabelled)]
        # C₊/C₋ lies around the ratio at which the two sets weigh the same.
        even = (1 - share) / share
        usual = dict.fromkeys(max(1.0, k * even) for k in (1, 0.5, 2))
        ratios = [self.weight_ratio * even] if self.weight_ratio else list(usual)
        if self.C_positive:
            return [(self.C_positive, self.C_positive / ratio) for ratio in ratios]
        usual_lows = [unit * C for C in (0.01, 0.03, 0.1, 0.3, 1)]
        lows = [self.C_unlabelled] if self.C_unlabelled else usual_lows
        return [(low * ratio, low) for low in lows for ratio in ratios]
