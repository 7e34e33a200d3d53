"""Independent random streams, so that a run never depends on what ran beside it."""

import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The generator for one use of chance, such as "split" or "batches"."""
    return np.random.default_rng([seed, crc32(purpose.encode())])


def child_seed(seed: int, purpose: str) -> int:
    """The same, as the integer that scikit-learn's `random_state` takes."""
    return int(stream(seed, purpose).integers(2**31))


def as_seed(random_state: int | np.random.RandomState | None) -> int:
    """A scikit-learn `random_state` as an integer. None draws a fresh one."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return int(random_state)


@contextmanager
def seeded_globals(seed: int, is_needed: bool = True) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and then put them back as they were.

    Our own code never draws from them, but a user's may.
    """
    if not is_needed:
        yield
        return
    own_seed, torch = child_seed(seed, "globals"), sys.modules.get("torch")
    gpus = [torch.cuda.current_device()] if torch and torch.cuda.is_initialized() else []
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng(gpus) if torch else nullcontext():
        random.seed(own_seed)
        np.random.seed(own_seed)  # noqa: NPY002
        if torch:
            torch.default_generator.manual_seed(own_seed)  # torch.manual_seed reaches every GPU
            for gpu in gpus:
                torch.cuda.default_generators[gpu].manual_seed(own_seed)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)  # noqa: NPY002


def globals_state() -> tuple[object, ...]:
    """A value that changes whenever something draws from one of those generators."""
    torch = sys.modules["torch"]
    on_gpu = [torch.cuda.get_rng_state()] if torch.cuda.is_initialized() else []
    of_torch = [state.numpy().tobytes() for state in (torch.get_rng_state(), *on_gpu)]
    return random.getstate(), pickle.dumps(np.random.get_state()), *of_torch  # noqa: NPY002
