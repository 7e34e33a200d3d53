"""Our most accurate method. `correction/stack.py` has its learners."""

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.correction.blend import Blend
from pu_bench.correction.stack import fit_stack
from pu_bench.data.weights import as_evidence
from pu_bench.methods.base import with_parameters
from pu_bench.methods.correcting import Correcting


@with_parameters
class NoiseStack(Correcting):
    """`noise_aware`'s smoothers, a forest, boosted trees and a network, blended and corrected.

    It estimates the prior π and the noise rate η from X and s alone, and removes their bias. Errors
    that look like positives are not counted, unless `fit` is given checked rows.

    Notes
    -----
    The method is this project's own. docs/noise.md gives its model and its limits.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(1000) < 400
    >>> X = rng.normal(size=(1000, 2)) + 4 * y[:, None]
    >>> s = rng.random(1000) < np.where(y, 0.6, 0.1)  # a fifth of the labels are wrong
    >>> model = NoiseStack(random_state=0).fit(X, s)
    >>> round(model.noise_rate_, 1), model.score(X, y) > 0.95
    (0.2, True)
    """

    def _fit_model(
        self, X: Matrix, s: Mask, seed: int, weights: RowWeights | None
    ) -> tuple[Blend, Scores]:
        return fit_stack(X, s, seed, as_evidence(weights, s))
