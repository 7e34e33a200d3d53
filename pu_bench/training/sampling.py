"""Which rows an epoch trains on, where they do not all count the same."""

from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Rows, RowWeights


@dataclass(frozen=True)
class Sampling:
    """How often an epoch is expected to draw each row.

    Examples
    --------
    >>> order = Sampling.of(np.array([3.0, 0.5, 0.5])).order(np.random.default_rng(0))
    >>> len(order), int(np.sum(order == 0))
    (4, 3)
    """

    # An array's bytes, so that equal samplings compare equal and their runs share a stack.
    expected: bytes

    @classmethod
    def of(cls, expected: RowWeights | None) -> "Sampling | None":
        return None if expected is None else cls(np.asarray(expected, float).tobytes())

    @property
    def size(self) -> int:
        """The rows in an epoch."""
        return round(np.frombuffer(self.expected).sum())

    def order(self, rng: np.random.Generator) -> Rows:
        """One epoch's rows, shuffled. Each comes its expected number of times, rounded up or down."""
        expected = np.frombuffer(self.expected)
        rows = rng.permutation(len(expected))
        ends = expected[rows].cumsum()
        points = (np.arange(self.size) + rng.random()) * ends[-1] / self.size
        return rng.permutation(rows[np.searchsorted(ends[:-1], points)])
