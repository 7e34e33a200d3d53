"""The one training loop (Algorithm 1), which knows no method.

A small network leaves the processor idle, so many are trained at once. The words for that are:

- A *run* is the training of one network, and a *job* (`Job`) is the description of one.
- A *recipe* (`Recipe`) is the part of a job that fixes the architecture, batches and updates.
- A *stack* is k runs with one recipe. Their weights are stacked along a first axis of length k,
  so that one matrix product serves them all. Each run ends as it would alone. A user's torch module
  (`modules.ModuleNetwork`) is a stack of one.
- A *team* (`objectives.Team`) is the runs of a stack that also share an objective.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Matrix
from pu_bench.checks import is_built_in
from pu_bench.errors import DivergedError
from pu_bench.seeds import child_seed, stream
from pu_bench.training.features import Features, as_tensor, input_gain
from pu_bench.training.networks import Network, StackedWeights, Weights
from pu_bench.training.objectives import Batch, Objective, PURisk, SeveralPURisks, Team
from pu_bench.training.optimizers import OPTIMIZERS, Optimizer
from pu_bench.training.schedules import Schedule, rate_factor
from pu_bench.training.stopping import EarlyStopping

Precision = Literal["float32", "bfloat16"]

# A stack with more weights than this outgrows the CPU's cache, and gets slower for each run.
STACK_WEIGHTS = 1_000_000
STACK_BYTES = 2**30
# Risks start near 1. One this large has blown up, though it may still be finite.
MOST_RISK = 1e6


@dataclass(frozen=True)
class Recipe:
    """What the runs of a stack have in common, beside their rows."""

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


@dataclass(frozen=True)
class Job:
    """One network to train: how, on what objective, and with what labels."""

    recipe: Recipe
    objective: Objective
    data: dict[str, np.ndarray | float]  # what the objective needs to know of this run
    # Is shown the result so far after each epoch. It is the runner's, and no objective can reach it.
    watcher: "Callable[[Trained], None] | None" = None


@dataclass(frozen=True)
class Trained:
    """The result of one job."""

    weights: Weights
    risk_by_epoch: np.ndarray  # the mean of each epoch's batch risks
    gain: float  # the weights expect the features multiplied by this
    numbers: dict[str, float]  # the single numbers in the run's data, as its objective left them


def train(X: Matrix, jobs: Sequence[Job]) -> list[Trained | Exception]:
    """Each job's result, or the reason it failed. Jobs with one recipe train together."""
    results: dict[int, Trained | Exception] = {}
    # A sweep repeats jobs: at η = 0 every kind of noise gives the same labels.
    twins = _first_twins(jobs)
    for indices in _group([job.recipe for job in jobs]):
        indices = [index for index in indices if twins[index] == index]
        recipe = jobs[indices[0]].recipe
        teams = _group([jobs[index].objective for index in indices])
        indices = [indices[run] for team in teams for run in team]  # few objectives to a stack
        start = recipe.network.initial_weights(X.shape[1], stream(recipe.seed, "weights"))
        width = _width(recipe, start, X.shape[0])
        for first in range(0, len(indices), width):
            stack = indices[first : first + width]
            results |= zip(stack, _train_or_halve(X, [jobs[i] for i in stack], start), strict=True)
    return [results[i] if twin == i else _copy(results[twin]) for i, twin in enumerate(twins)]


def _first_twins(jobs: Sequence[Job]) -> list[int]:
    """For each job, the first one that is sure to have the same result."""
    firsts: dict[object, int] = {}
    recipes = _first_equal([job.recipe for job in jobs])
    objectives = _first_equal([job.objective for job in jobs])
    data = (
        tuple((name, np.asarray(values, np.float32).tobytes()) for name, values in job.data.items())
        for job in jobs
    )
    keys = zip(recipes, objectives, data, (job.watcher for job in jobs), strict=True)
    return [firsts.setdefault(key, index) for index, key in enumerate(keys)]


def _copy(result: Trained | Exception) -> Trained | Exception:
    return copy.deepcopy(result) if isinstance(result, Trained) else result


def train_one(X: Matrix, job: Job) -> Trained:
    """One job's result. Its failure is raised."""
    (result,) = train(X, [job])
    if isinstance(result, Exception):
        raise result
    return result


def _width(recipe: Recipe, start: Weights, rows: int) -> int:
    """How many runs a stack may hold."""
    if recipe.network.is_module:
        return 1
    weights = sum(array.size for array in start.values())
    activations = min(recipe.batch_size, rows) * recipe.network.activations
    # In float32: weights with gradients and two moments, activations with theirs, and row masks.
    by_memory = STACK_BYTES // (4 * (4 * weights + 3 * activations + 4 * rows))
    by_cache = STACK_WEIGHTS // weights if recipe.device == "cpu" else by_memory
    return max(1, min(by_memory, by_cache))


def _train_or_halve(X: Matrix, jobs: list[Job], start: Weights) -> list[Trained | Exception]:
    """Halving finds the job that raises, and also cures a stack too large for the memory."""
    try:
        return _train_stack(X, jobs, start)
    except Exception as error:
        if len(jobs) == 1:
            return [error]
    half = len(jobs) // 2
    return _train_or_halve(X, jobs[:half], start) + _train_or_halve(X, jobs[half:], start)


@torch.enable_grad()
def _train_stack(X: Matrix, jobs: list[Job], start: Weights) -> list[Trained | Exception]:
    recipe = jobs[0].recipe
    with recipe.network.running(child_seed(recipe.seed, "dropout"), recipe.device) as network:
        return _run_epochs(X, jobs, start, replace(recipe, network=network))


def _run_epochs(
    X: Matrix, jobs: list[Job], start: Weights, recipe: Recipe
) -> list[Trained | Exception]:
    network = recipe.network
    # A module may be pretrained on rows of this scale, and is only known to fit a batch of them.
    gain, at_once = (1.0, recipe.batch_size) if network.is_module else (input_gain(X), 2048)
    features = Features(
        X if gain == 1 else X * gain, recipe.device, getattr(torch, recipe.precision)
    )
    weights = {
        name: torch.tensor(np.stack([array] * len(jobs)), device=recipe.device)
        for name, array in start.items()
    }
    teams = _teams(jobs, weights, recipe)
    sizes = [team.runs.stop - team.runs.start for _, team in teams]
    parameters = [w.requires_grad_() for name, w in weights.items() if network.trains(name)]
    update = OPTIMIZERS[recipe.optimizer](parameters, recipe.momentum, recipe.weight_decay)
    stopping = EarlyStopping(weights, recipe.patience) if recipe.patience else None
    steps = math.ceil(X.shape[0] / recipe.batch_size)
    shuffler = stream(recipe.seed, "batches")
    history = torch.zeros(len(jobs), recipe.epochs, device=recipe.device)

    for epoch in range(recipe.epochs):
        batches = features.batches(shuffler.permutation(X.shape[0]), recipe.batch_size)
        risks = []
        for step, (rows, x) in enumerate(batches):
            progress = (epoch * steps + step) / (recipe.epochs * steps)
            scores = network.scores(weights, x).split(sizes)
            losses = [
                _batch_loss(objective, Batch(team, x, rows, team_scores, progress))
                for (objective, team), team_scores in zip(teams, scores, strict=True)
            ]
            descend, risk = zip(*losses, strict=True)
            # Runs share no weight, so the gradient of the sum is each run's own.
            total = torch.cat(descend).sum()
            gradients = torch.autograd.grad(total, parameters, materialize_grads=True)
            update(gradients, recipe.lr * rate_factor(recipe.schedule, progress))
            risks.append(torch.cat(risk).detach())
        with torch.no_grad():
            history[:, epoch] = torch.stack(risks).mean(0)
            for objective, team in teams:
                every_row = partial(features.apply, team.scores, at_once)
                objective.end_epoch(team, every_row, (epoch + 1) / recipe.epochs)
            for run, job in enumerate(jobs):
                if job.watcher:
                    so_far = _result(weights, run, history[run, : epoch + 1], gain, teams)
                    if isinstance(so_far, Trained):
                        job.watcher(so_far)
            if stopping:
                held_out = [
                    o.held_out_risk(team, features.apply(team.scores, at_once)) for o, team in teams
                ]
                if stopping.update(weights, torch.cat(held_out)):
                    break

    kept = stopping.weights if stopping else weights
    epochs = stopping.epochs.int().tolist() if stopping else [recipe.epochs] * len(jobs)
    return [
        _result(kept, run, history[run, : epochs[run]], gain, teams) for run in range(len(jobs))
    ]


def _batch_loss(objective: Objective, batch: Batch) -> tuple[Tensor, Tensor]:
    """The stack's runs share the batch, so a user's objective, which may write to it, gets a copy."""
    return objective.batch_loss(batch if is_built_in(objective) else batch.copy())


def _teams(
    jobs: list[Job], weights: StackedWeights, recipe: Recipe
) -> list[tuple[Objective, Team]]:
    """Runs with equal objectives sit side by side, so one call computes all their losses."""
    teams = []
    kinds = [PURisk if _is_plain_pu_risk(job) else job.objective for job in jobs]
    for _, neighbours in groupby(range(len(jobs)), _first_equal(kinds).__getitem__):
        runs = list(neighbours)
        first, members = jobs[runs[0]], _group([jobs[run].objective for run in runs])
        objectives: Any = tuple(jobs[runs[member[0]]].objective for member in members)
        several = SeveralPURisks(objectives, tuple(map(len, members)))
        data = {
            name: torch.tensor(
                np.array([jobs[run].data[name] for run in runs], np.float32), device=recipe.device
            )
            for name in first.data
        }
        place, rng = slice(runs[0], runs[-1] + 1), stream(recipe.seed, "objective")
        team = Team(recipe.network, weights, place, data, rng)
        teams.append((several if members[1:] else first.objective, team))
    return teams


def _is_plain_pu_risk(job: Job) -> bool:
    """Whether `SeveralPURisks` can stand in for it. That neither balances nor stops early."""
    return type(job.objective) is PURisk and not (job.objective.balance or job.recipe.patience)


def _group(items: Sequence[object]) -> list[list[int]]:
    """The positions of equal items."""
    groups = defaultdict(list)
    for position, first in enumerate(_first_equal(items)):
        groups[first].append(position)
    return list(groups.values())


def _first_equal(items: Sequence[object]) -> list[int]:
    """Where each item first appears. By comparison, since a user's settings may not hash."""
    return [next(i for i, other in enumerate(items) if _equal(item, other)) for item in items]


def _equal(one: object, other: object) -> bool:
    """A user's objective that is no dataclass inherits an == which overlooks its settings."""
    try:
        return one is other or (one == other and vars(one) == vars(other))
    except (ValueError, RuntimeError):  # a setting is an array, which has no one truth value
        return False


def _result(
    stacked: StackedWeights,
    run: int,
    history: Tensor,
    gain: float,
    teams: list[tuple[Objective, Team]],
) -> Trained | Exception:
    weights = {name: w[run].detach().cpu().numpy().copy() for name, w in stacked.items()}
    risks = history.cpu().numpy().astype(float)
    team = next(team for _, team in teams if run < team.runs.stop)
    trained = (w for name, w in weights.items() if team.network.trains(name))  # a mask may hold −∞
    if not (np.abs(risks).max() < MOST_RISK and all(np.isfinite(w).all() for w in trained)):
        return DivergedError("training diverged: scale the features or lower the learning rate")
    place = run - team.runs.start
    numbers = {name: float(values[place]) for name, values in team.data.items() if values.ndim == 1}
    return Trained(weights, risks, gain, numbers)


@torch.no_grad()
def score(network: Network, weights: Weights, X: Matrix) -> np.ndarray:
    """One trained network's f(x). In float64, so a row's score does not depend on its batch."""
    stacked = {name: torch.tensor(w[None], dtype=torch.float64) for name, w in weights.items()}
    chunks = (X[first : first + 1024] for first in range(0, X.shape[0], 1024))
    scores = [network.scores(stacked, as_tensor(x, torch.float64))[0] for x in chunks]
    return torch.cat(scores).numpy()


@torch.no_grad()
def score_module(
    network: Network, weights: Weights, X: Matrix, device: str, batch_size: int
) -> np.ndarray:
    """The same for a torch module, which may be large: in float32, and on the device."""
    stacked = {name: torch.tensor(w[None], device=device) for name, w in weights.items()}
    chunks = (X[first : first + batch_size] for first in range(0, X.shape[0], batch_size))
    with network.running(0, device) as own:
        scores = [own.scores(stacked, as_tensor(x, torch.float32, device))[0] for x in chunks]
    return torch.cat(scores).cpu().double().numpy()
