"""What the trainer is given, and what it gives back. A *run* is the training of one network."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from pu_bench.arrays import Matrix
from pu_bench.training.networks import Network, Weights
from pu_bench.training.objectives import Objective
from pu_bench.training.optimizers import Optimizer
from pu_bench.training.sampling import Sampling
from pu_bench.training.schedules import Schedule

Precision = Literal["float32", "bfloat16"]
# If a job's data has this entry, the trainer fills it with the trained network's score for each row.
FINAL_SCORES = "final_scores"


@dataclass(frozen=True)
class Recipe:
    """The part of a job that fixes the architecture, the batches and the updates."""

    network: Network
    epochs: int
    batch_size: int
    lr: float
    momentum: float
    weight_decay: float
    seed: int
    device: str
    optimizer: Optimizer = "sgd"
    schedule: Schedule = "constant"
    precision: Precision = "float32"  # of the first matrix product
    patience: int | None = None  # None trains every epoch, and keeps the last
    sampling: Sampling | None = None  # None is each row once an epoch


@dataclass(frozen=True)
class Trained:
    """The result of one job."""

    weights: Weights
    risk_by_epoch: np.ndarray  # the mean of each epoch's batch risks
    gain: float  # the weights expect the features multiplied by this
    # The run's data as its objective left it: the single numbers, and what has one value a row.
    numbers: dict[str, float]
    rows: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """One network to train: how, on what objective, and with what labels."""

    recipe: Recipe
    objective: Objective
    data: dict[str, np.ndarray | float]  # what the objective needs to know of this run
    # Is shown the result so far after each epoch. It is the runner's, and no objective can reach it.
    watcher: Callable[[Trained], None] | None = None
    # For a method that trains again: makes the next job from this one's result.
    then: "Callable[[Trained], Job] | None" = None
    # The rows to train on, if `plan` prepared them. Otherwise they are those that the trainer is given.
    features: Matrix | None = None
