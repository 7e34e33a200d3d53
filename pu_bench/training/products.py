"""The first layer's matrix product, where wide data spends its time."""

import torch
from torch import Tensor
from torch.backends import mkldnn
from torch.nn.functional import linear

# Past this many multiplications, oneDNN repays its conversions. docs/architecture.md says on which
# processors it gains over the MKL that torch uses by default.
LARGE = 10_000_000


def first_layer(weight: Tensor, bias: Tensor, X: Tensor) -> Tensor:
    """(k, units, rows). All runs read the same rows, so one matrix product serves them all."""
    return affine(weight.flatten(0, 1), bias.flatten(0, 1), X).view(*weight.shape[:2], -1)


def affine(weight: Tensor, bias: Tensor, X: Tensor) -> Tensor:
    """weight·Xᵀ + bias, computed in X's precision."""
    if X.is_sparse:
        return torch.sparse.mm(X, weight.T).T + bias
    if X.dtype != weight.dtype:
        return weight.to(X.dtype) @ X.T + bias
    if _suits_onednn(X, len(weight)):
        return linear(weight.to_mkldnn(), X).to_dense().add_(bias)
    return torch.addmm(bias, weight, X.T)


def times(left: Tensor, X: Tensor) -> Tensor:
    """The product left·X, for dense rows."""
    if _suits_onednn(X, len(left)):
        return linear(left.to_mkldnn(), X.T).to_dense()
    return torch.mm(left, X)


def _suits_onednn(X: Tensor, outputs: int) -> bool:
    is_large = outputs * X.numel() > LARGE
    return is_large and X.is_cpu and X.dtype == torch.float32 and mkldnn.is_available()
