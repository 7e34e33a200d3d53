"""Feed rows to torch. Sparse rows stay sparse."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from sklearn.utils.extmath import row_norms
from torch import Tensor

from pu_bench.arrays import Matrix
from pu_bench.data.matrices import is_sparse

MOST_GAIN = 30.0


def input_gain(X: Matrix) -> float:
    """What to multiply X by: 1, unless no row is longer than 1, as in tf-idf.

    SGD barely moves on such rows. Standardised ones have length √d, so they are stretched to that.
    """
    return min(X.shape[1] ** 0.5, MOST_GAIN) if row_norms(X).max() < 1.001 else 1.0


def as_tensor(X: Matrix, dtype: torch.dtype, device: str = "cpu") -> Tensor:
    if not is_sparse(X):
        return torch.tensor(np.ascontiguousarray(X), dtype=dtype, device=device)
    entries = X.tocoo()
    return torch.sparse_coo_tensor(
        torch.from_numpy(np.stack(entries.coords)),
        torch.tensor(entries.data),
        X.shape,
        dtype=dtype,
        device=device,
        check_invariants=False,
    )


class Features:
    """Training rows. Dense ones live on the device; sparse ones are sent a batch at a time."""

    def __init__(self, X: Matrix, device: str, dtype: torch.dtype = torch.float32) -> None:
        self.X = X if is_sparse(X) else as_tensor(X, dtype, device)
        self.device = device

    def batches(self, order: np.ndarray, size: int) -> Iterator[tuple[Tensor, Tensor]]:
        """The row numbers and the features of each batch."""
        for index, rows in enumerate(torch.tensor(order, device=self.device).split(size)):
            if isinstance(self.X, Tensor):
                yield rows, self.X.index_select(0, rows)
            else:
                batch = self.X[order[index * size : (index + 1) * size]]
                yield rows, as_tensor(batch, torch.float32, self.device)

    def apply(self, scores: Callable[[Tensor], Tensor]) -> Tensor:
        """`scores` of every row, in order."""
        return torch.cat([scores(x) for _, x in self.batches(np.arange(self.X.shape[0]), 2048)], -1)
