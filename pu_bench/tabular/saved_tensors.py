"""skops holds arrays but no tensors, so a user's torch module is saved with stand-ins for them."""

import copy
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import torch

from pu_bench.errors import InputError


class SavedTensor:
    """Is written as a call of this class, and that call gives the tensor back."""

    arguments: tuple[np.ndarray, str, bool, bool]

    def __new__(cls, values: np.ndarray, dtype: str, is_parameter: bool, trains: bool) -> Any:
        tensor = torch.tensor(values).to(getattr(torch, dtype))
        return torch.nn.Parameter(tensor, trains) if is_parameter else tensor

    def __reduce__(self) -> tuple[Any, ...]:
        return SavedTensor, self.arguments


def without_tensors(value: object) -> object:
    """A copy with a stand-in for each tensor, or `value` itself if it holds none."""
    stand_ins = {id(tensor): _stand_in(tensor) for tensor in _tensors_in(value, set())}
    return copy.deepcopy(value, stand_ins) if stand_ins else value


def _stand_in(tensor: torch.Tensor) -> SavedTensor:
    if torch.nn.parameter.is_lazy(tensor):
        raise InputError("the module has lazy layers; call it once first, or give its class")
    plain = tensor.detach().cpu()  # NumPy has no bfloat16, and float32 holds it exactly
    values = (plain.float() if plain.dtype == torch.bfloat16 else plain).numpy()
    dtype, is_parameter = str(plain.dtype).split(".")[1], isinstance(tensor, torch.nn.Parameter)
    saved = object.__new__(SavedTensor)
    saved.arguments = values, dtype, is_parameter, tensor.requires_grad
    return saved


def _tensors_in(value: object, seen: set[int]) -> Iterator[torch.Tensor]:
    if id(value) in seen or isinstance(value, type | FunctionType | ModuleType):
        return
    seen.add(id(value))
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple | set):
        for item in value:
            yield from _tensors_in(item, seen)
    else:
        for item in (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values():
            yield from _tensors_in(item, seen)
