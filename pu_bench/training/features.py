"""Feed rows to torch. Sparse rows stay sparse."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from sklearn.utils.extmath import row_norms
from torch import Tensor

from pu_bench.arrays import Matrix, is_sparse

MOST_GAIN = 30.0
# The share of a GPU's free memory that the rows may take. The network needs the rest.
ROWS_SHARE = 0.5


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


def room_for_rows(device: str) -> float:
    """In bytes."""
    if device != "cuda":
        return np.inf
    cached = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return ROWS_SHARE * (torch.cuda.mem_get_info()[0] + cached)


class Features:
    """Training rows. Dense ones that fit live on the device; others are sent a batch at a time."""

    def __init__(self, X: Matrix, device: str, dtype: torch.dtype = torch.float32) -> None:
        fits = not is_sparse(X) and X.size * dtype.itemsize <= room_for_rows(device)
        self.X = as_tensor(X, dtype, device) if fits else X
        self.device = device
        self.dtype = torch.float32 if is_sparse(X) else dtype

    def batches(self, order: np.ndarray, size: int) -> Iterator[tuple[Tensor, Tensor]]:
        """The row numbers and the features of each batch."""
        for index, rows in enumerate(torch.tensor(order, device=self.device).split(size)):
            if isinstance(self.X, Tensor):
                yield rows, self.X.index_select(0, rows)
            else:
                batch = self.X[order[index * size : (index + 1) * size]]
                yield rows, as_tensor(batch, self.dtype, self.device)

    def apply(self, scores: Callable[[Tensor], Tensor], size: int = 2048) -> Tensor:
        """`scores` of every row, in order, computed `size` rows at a time."""
        return torch.cat([scores(x) for _, x in self.batches(np.arange(self.X.shape[0]), size)], -1)
