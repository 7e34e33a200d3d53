"""Set how torch computes, and then put the user's own settings back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch


@contextmanager
def repeatable(is_exact: bool = True) -> Iterator[None]:
    """Have cuDNN give the same result each time, and if `is_exact`, use all of float32's digits.

    TF32 rounds to three digits, and differently for each size of batch or stack. Only torch's
    `fp32_precision` is touched: `allow_tf32` cannot even be read once a user has set that.
    """
    backends: Any = torch.backends
    cudnn, mkldnn = backends.cudnn, backends.mkldnn
    operations = (backends.cuda.matmul, cudnn.conv, cudnn.rnn, mkldnn.matmul, mkldnn.conv)
    with ExitStack() as afterwards:
        for name, value in (("benchmark", False), ("deterministic", True)):
            afterwards.callback(setattr, cudnn, name, getattr(cudnn, name))
            setattr(cudnn, name, value)
        for operation in operations if is_exact else ():
            if (before := operation.fp32_precision) not in ("ieee", "none"):
                afterwards.callback(_restore, operation, before)
                operation.fp32_precision = "ieee"
        yield


def _restore(operation: Any, precision: str) -> None:
    """One that only followed torch's general setting goes on following it."""
    operation.fp32_precision = "none"
    if operation.fp32_precision != precision:
        operation.fp32_precision = precision
