"""Which jobs train together. A small network leaves the processor idle, so many train at once.

- A *stack* is k runs with the same network and batches. Their weights are stacked along a first
  axis of length k, so that one matrix product serves them all. They may differ in objective,
  labels, learning rate, schedule, weight decay and epochs, and each ends as it would alone. A
  user's torch module (`modules.ModuleNetwork`) is a stack of one. Runs whose gradients
  `by_hand.py` writes out have stacks of their own.
- A *team* (`objectives.Team`) is the runs of a stack that also share an objective and a length.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import torch

from pu_bench.arrays import Matrix
from pu_bench.data.matrices import are_equal
from pu_bench.seeds import stream
from pu_bench.training import by_hand
from pu_bench.training.jobs import Job, Recipe
from pu_bench.training.networks import Network, StackedWeights, Weights
from pu_bench.training.objectives import Objective, Team

# A stack with more weights than this outgrows the CPU's cache, and gets slower for each run.
STACK_WEIGHTS = 1_000_000
STACK_BYTES = 2**30


def by_rows(jobs: Sequence[Job], X: Matrix) -> list[tuple[Matrix, list[int]]]:
    """The places of the jobs that train on equal rows, with those rows. Most train on X."""
    groups: list[tuple[Matrix, list[int]]] = []
    for place, job in enumerate(jobs):
        own = X if job.features is None else job.features
        places = next((places for rows, places in groups if are_equal(rows, own)), None)
        if places is None:
            groups.append((own, places := []))
        places.append(place)
    return groups


def first_twins(jobs: Sequence[Job]) -> list[int]:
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


def stacks_of(jobs: Sequence[Job], X: Matrix) -> Iterator[tuple[list[int], Weights]]:
    """Each stack's places in `jobs`, with the longest runs first, and its starting weights."""
    for group in _group([_shared(job.recipe) for job in jobs]):
        recipe = jobs[group[0]].recipe
        start = recipe.network.initial_weights(X.shape[1], stream(recipe.seed, "weights"))
        alike = _group([_common(jobs[place].objective) for place in group])
        ordered = [group[run] for runs in alike for run in runs]
        ordered.sort(key=lambda place: (-jobs[place].recipe.epochs, _patience(jobs[place])))
        width = _width(recipe, start, X.shape[0])
        for is_by_hand in (True, False):
            places = [place for place in ordered if by_hand.suits(jobs[place], X) == is_by_hand]
            for first in range(0, len(places), width):
                yield places[first : first + width], start


def _shared(recipe: Recipe) -> Recipe:
    """The recipe, less what each run of a stack may have its own way."""
    return replace(recipe, lr=0, schedule="constant", weight_decay=0, epochs=0, patience=None)


def _common(objective: Objective) -> Objective:
    """The objective, less the settings that each run of a team may have its own way."""
    blank: dict[str, Any] = dict.fromkeys(objective.may_differ)
    return replace(objective, **blank) if blank else objective


def _patience(job: Job) -> int:
    return job.recipe.patience or 0


def _width(recipe: Recipe, start: Weights, rows: int) -> int:
    """How many runs a stack may hold."""
    if recipe.network.is_module:
        return 1
    weights = sum(array.size for array in start.values())
    activations = min(recipe.batch_size, rows) * recipe.network.activations
    # In float32: weights with gradients and two moments, activations with theirs, and rows' weights.
    by_memory = STACK_BYTES // (4 * (4 * weights + 3 * activations + 10 * rows))
    by_cache = STACK_WEIGHTS // weights if recipe.device == "cpu" else by_memory
    return max(1, min(by_memory, by_cache))


def teams_of(
    jobs: Sequence[Job], network: Network, weights: StackedWeights
) -> Iterator[tuple[Objective, Team]]:
    """A stack's teams, each with the objective that computes all its runs' losses in one call."""
    kinds = _first_equal([_common(job.objective) for job in jobs])
    keys = [
        (kind, job.recipe.epochs, _patience(job), list(job.data))
        for kind, job in zip(kinds, jobs, strict=True)
    ]
    for _, neighbours in groupby(range(len(jobs)), keys.__getitem__):
        runs = list(neighbours)
        first = jobs[runs[0]]
        data = {
            name: torch.tensor(
                np.array([jobs[run].data[name] for run in runs], np.float32),
                device=first.recipe.device,
            )
            for name in first.data
        }
        place, rng = slice(runs[0], runs[-1] + 1), stream(first.recipe.seed, "objective")
        objective = _serving_all([job.objective for job in jobs[place]], first.recipe.device)
        yield objective, Team(network, weights, place, data, rng)


def _serving_all(objectives: list[Any], device: str) -> Objective:
    """One objective that gives each run of a team its own settings."""
    first = objectives[0]
    if len(_group(objectives)) == 1:
        return first
    own = {name: [getattr(each, name) for each in objectives] for name in first.may_differ}
    return replace(first, **{name: torch.tensor(own[name], device=device).float() for name in own})


def _group(items: Sequence[object]) -> list[list[int]]:
    """The positions of equal items."""
    groups = defaultdict(list)
    for position, first in enumerate(_first_equal(items)):
        groups[first].append(position)
    return list(groups.values())


def _first_equal(items: Sequence[object]) -> list[int]:
    """Where each item first appears. By comparison, since a user's settings may not hash."""
    firsts: list[int] = []
    for position, item in enumerate(items):
        earlier = (first for first in dict.fromkeys(firsts) if _equal(item, items[first]))
        firsts.append(next(earlier, position))
    return firsts


def _equal(one: object, other: object) -> bool:
    """Whether two are equal in every attribute, which the == of a user's subclass may overlook."""
    try:
        return one is other or (one == other and vars(one) == vars(other))
    except (ValueError, RuntimeError):  # a setting is an array, which has no one truth value
        return False
