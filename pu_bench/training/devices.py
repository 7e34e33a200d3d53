"""Choose where to train."""

import torch

from pu_bench.checks import Device
from pu_bench.errors import InputError


def resolve_device(device: Device) -> str:
    """`auto` is CUDA where torch finds a GPU, and otherwise the CPU."""
    if device == "cpu":
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    if device == "cuda":
        raise InputError("device=cuda: torch finds no GPU here; use device=cpu or device=auto")
    return "cpu"
