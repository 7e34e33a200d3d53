"""Networks as functions of stacked weights, whose first axis runs over k runs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import conv2d

from pu_bench.arrays import Matrix
from pu_bench.checks import Count
from pu_bench.errors import InputError
from pu_bench.training.products import first_layer

Weights = dict[str, np.ndarray]
StackedWeights = dict[str, Tensor]
Shape = tuple[int, ...]  # of one row, such as an image's colours, height and width


@dataclass(frozen=True)
class Network(ABC):
    """An architecture. It holds no weights, so that one instance serves many runs."""

    @property
    def activations(self) -> int:
        """About how many values one run computes for one row."""
        return 1

    @property
    def is_module(self) -> bool:
        """Whether it calls a torch module, which trains alone, on its rows as they are given."""
        return False

    def trains(self, name: str) -> bool:
        """Whether gradients update this weight. A buffer or a frozen one is only carried along."""
        return True

    def for_rows(self, X: Matrix, shape: Shape | None) -> Self:
        """The network for these rows, or an InputError. `shape` is a row's before it was flattened."""
        return self

    @contextmanager
    def running(self, seed: int, device: str) -> Iterator[Self]:
        """The network to call during one training or scoring, with any use of chance fixed."""
        yield self

    @abstractmethod
    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        """One run's starting weights."""

    @abstractmethod
    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        """f(x), of shape (k, rows), for X of shape (rows, features)."""

    @property
    def heads(self) -> int:
        """How many outputs it has."""
        return 1

    def outputs(self, weights: StackedWeights, X: Tensor) -> tuple[Tensor, ...]:
        """Every output of one pass, each of shape (k, rows, ...). The first is f(x)."""
        return (self.scores(weights, X),)


@dataclass(frozen=True)
class Linear(Network):
    """f(x) = w·x + b.

    Examples
    --------
    >>> weights = Linear().initial_weights(5, np.random.default_rng(0))
    >>> weights["output.weight"].shape
    (1, 5)
    """

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        return _layer("output", features, 1, rng)

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        return first_layer(weights["output.weight"], weights["output.bias"], X).squeeze(1)


@dataclass(frozen=True)
class MLP(Network):
    """One hidden layer of ReLU units.

    Parameters
    ----------
    hidden : int, default=64
        The number of units.

    Examples
    --------
    >>> weights = MLP(hidden=8).initial_weights(5, np.random.default_rng(0))
    >>> weights["hidden.weight"].shape
    (8, 5)
    """

    hidden: Count = 64

    @property
    def activations(self) -> int:
        return self.hidden

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        return _layer("hidden", features, self.hidden, rng) | _layer("output", self.hidden, 1, rng)

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        hidden = first_layer(weights["hidden.weight"], weights["hidden.bias"], X).relu()
        return torch.baddbmm(weights["output.bias"], weights["output.weight"], hidden).squeeze(1)


@dataclass(frozen=True)
class DeepMLP(Network):
    """Two hidden layers of ReLU units.

    Parameters
    ----------
    first, second : int
        The number of units in each.

    Examples
    --------
    >>> weights = DeepMLP(8, 4).initial_weights(5, np.random.default_rng(0))
    >>> weights["hidden.weight"].shape
    (4, 8)
    """

    first: Count
    second: Count

    @property
    def activations(self) -> int:
        return self.first + self.second

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        rest = MLP(self.second).initial_weights(self.first, rng)
        return _layer("first", features, self.first, rng) | rest

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        first = first_layer(weights["first.weight"], weights["first.bias"], X).relu()
        return _last_two_layers(weights, first)


@dataclass(frozen=True)
class CNN(Network):
    """Two 3 × 3 convolutions of stride 2, then the MLP. A row is an image, colours first.

    Parameters
    ----------
    channels : int, default=16
        The first convolution's outputs. The second has twice as many.
    hidden : int, default=64
        The MLP's units.
    shape : tuple of int or None, default=None
        The colours, height and width, which the estimator fills in. None is a grey or RGB square.

    Examples
    --------
    >>> weights = CNN(channels=4).initial_weights(28 * 28, np.random.default_rng(0))
    >>> weights["first.weight"].shape
    (4, 9)
    """

    channels: Count = 16
    hidden: Count = 64
    shape: Shape | None = field(default=None, kw_only=True, repr=False)

    @property
    def activations(self) -> int:
        return 400 * self.channels  # as for 32 × 32 pixels

    def for_rows(self, X: Matrix, shape: Shape | None) -> Self:
        shape = (1, *shape)[-3:] if shape and len(shape) in (2, 3) else self.shape
        if sparse.issparse(X) or not (shape or _square_shape(X.shape[1])[1] >= 4):
            raise InputError(
                f"model=cnn needs dense square images, grey or RGB, and has {X.shape[1]} features"
            )
        return replace(self, shape=shape)

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        colours, height, width = self.shape or _square_shape(features)
        first = _layer("first", 9 * colours, self.channels, rng)
        second = _layer("second", 9 * self.channels, 2 * self.channels, rng)
        maps = 2 * self.channels * math.ceil(height / 4) * math.ceil(width / 4)
        weights = first | second | MLP(self.hidden).initial_weights(maps, rng)
        # He's scale. At the default one, the signal fades through three ReLU layers.
        return {
            name: w * np.float32(6**0.5) if w.shape[1] > 1 else w for name, w in weights.items()
        }

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        shape, k = self.shape or _square_shape(X.shape[1]), len(weights["first.bias"])
        maps = X.to(weights["first.bias"].dtype).reshape(-1, *shape)
        for name, groups in (("first", 1), ("second", k)):  # a group for each run
            kernels = weights[f"{name}.weight"].flatten(0, 1).unflatten(1, (-1, 3, 3))
            maps = conv2d(maps, kernels, weights[f"{name}.bias"].flatten(), 2, 1, 1, groups).relu()
        own = maps.reshape(len(X), k, -1).permute(1, 2, 0)
        return _last_two_layers(weights, own)


@dataclass(frozen=True)
class Pair(Network):
    """Two networks that one objective trains together. Their scores are its two outputs."""

    first: Network
    second: Network

    @property
    def activations(self) -> int:
        return self.first.activations + self.second.activations

    @property
    def is_module(self) -> bool:
        return self.first.is_module or self.second.is_module

    def trains(self, name: str) -> bool:
        return self.second.trains(name[2:]) if name[:2] == "2." else self.first.trains(name)

    def for_rows(self, X: Matrix, shape: Shape | None) -> Self:
        first, second = (n.for_rows(X, shape) for n in (self.first, self.second))
        return replace(self, first=first, second=second)

    @contextmanager
    def running(self, seed: int, device: str) -> Iterator[Self]:
        with self.first.running(seed, device) as first, self.second.running(seed, device) as second:
            yield replace(self, first=first, second=second)

    def initial_weights(self, features: int, rng: np.random.Generator) -> Weights:
        first, second = (n.initial_weights(features, rng) for n in (self.first, self.second))
        return first | {f"2.{name}": w for name, w in second.items()}

    def scores(self, weights: StackedWeights, X: Tensor) -> Tensor:
        return self.first.scores(weights, X)

    @property
    def heads(self) -> int:
        return 2

    def outputs(self, weights: StackedWeights, X: Tensor) -> tuple[Tensor, ...]:
        of_second = {name[2:]: w for name, w in weights.items() if name[:2] == "2."}
        return self.first.scores(weights, X), self.second.scores(of_second, X)


NETWORKS: dict[str, Network] = {"mlp": MLP(), "linear": Linear(), "cnn": CNN()}


def _square_shape(features: int) -> Shape:
    """The colours, height and width, or zeros if the features are no square image."""
    shapes = ((colours, *[math.isqrt(features // colours)] * 2) for colours in (1, 3))
    return next((shape for shape in shapes if math.prod(shape) == features), (0, 0, 0))


def _layer(name: str, inputs: int, outputs: int, rng: np.random.Generator) -> Weights:
    """Uniform within ±1/√inputs, as torch.nn.Linear starts."""
    bound = inputs**-0.5
    return {
        f"{name}.weight": rng.uniform(-bound, bound, (outputs, inputs)).astype(np.float32),
        f"{name}.bias": rng.uniform(-bound, bound, (outputs, 1)).astype(np.float32),
    }


def _last_two_layers(weights: StackedWeights, inputs: Tensor) -> Tensor:
    hidden = torch.baddbmm(weights["hidden.bias"], weights["hidden.weight"], inputs).relu()
    return torch.baddbmm(weights["output.bias"], weights["output.weight"], hidden).squeeze(1)
