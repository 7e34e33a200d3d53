"""A network's first layer and its gradients, for `by_hand.py`. Wide data spends its time here.

Weights have the shape (k, units, features), biases (k, units, 1) and outputs (k, units, rows).
"""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from pu_bench.training.features import Features
from pu_bench.training.products import first_layer, times

# Skipping blanks costs about three times as much for each value that is left, and some set-up.
MOST_FILLED = 0.25
LEAST_FEATURES, LEAST_UNITS = 256, 32


class DenseRows:
    """One matrix product serves all the runs."""

    def __init__(self, X: np.ndarray, device: str) -> None:
        self.features = Features(X, device)

    def laid_out(self, weight: Tensor) -> Tensor:
        return weight

    def batches(self, order: np.ndarray, size: int) -> Iterator[Tensor]:
        return (x for _, x in self.features.batches(order, size))

    def layer(self, weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
        return first_layer(weight, bias, x)

    def gradients(self, x: Tensor, by_output: Tensor) -> list[Tensor]:
        """By the weight and by the bias."""
        by_weight = times(by_output.flatten(0, 1), x).view(*by_output.shape[:2], -1)
        return [by_weight, by_output.sum(-1, keepdim=True)]


class MostlyBlankRows:
    """Rows in which most values are their column's least, such as the background of an image.

    Centring hides that they are sparse. Here each row is the blank row plus its sparse difference
    from that, and the blank row goes through the product once, as the last row of every batch.
    """

    def __init__(self, X: np.ndarray, blank: np.ndarray) -> None:
        parts = sparse.csr_array(X - blank), sparse.csr_array(blank[None])
        self.rows = sparse.vstack(parts, format="csr", dtype=np.float32)

    def laid_out(self, weight: Tensor) -> Tensor:
        """The same values, with each feature's units side by side in memory."""
        return weight.mT.contiguous().mT

    def batches(self, order: np.ndarray, size: int) -> Iterator[sparse.csr_array]:
        blank = self.rows.shape[0] - 1
        for first in range(0, len(order), size):
            yield self.rows[np.append(order[first : first + size], blank)]

    def layer(self, weight: Tensor, bias: Tensor, x: sparse.csr_array) -> Tensor:
        products = _sparse_times(x, weight.mT)
        return products[:, :-1].add_(products[:, -1:] + bias.mT).mT

    def gradients(self, x: sparse.csr_array, by_output: Tensor) -> list[Tensor]:
        by_bias = by_output.sum(-1, keepdim=True)
        by_products = torch.cat([by_output.mT, by_bias.mT], 1)
        return [_sparse_times(x.T.tocsr(), by_products).mT, by_bias]


def _sparse_times(left: sparse.csr_array, rights: Tensor) -> Tensor:
    """left·right for each run. `embedding_bag` does that in half the time of `torch.sparse.mm`."""
    columns, starts, values = map(torch.from_numpy, (left.indices, left.indptr[:-1], left.data))
    return torch.stack(
        [embedding_bag(columns, r, starts, mode="sum", per_sample_weights=values) for r in rights]
    )


def rows_for(X: np.ndarray, units: int, device: str) -> DenseRows | MostlyBlankRows:
    """The quicker of the two. Skipping blanks was measured to pay with AVX2, and not with AVX-512."""
    has_avx2_only = device == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX2"
    if has_avx2_only and X.shape[1] >= LEAST_FEATURES and units >= LEAST_UNITS:
        blank = X.min(axis=0)
        if np.count_nonzero(blank != X) <= MOST_FILLED * X.size:
            return MostlyBlankRows(X, blank)
    return DenseRows(X, device)
