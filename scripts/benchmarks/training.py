"""Training alone: stacks, against a DataLoader loop for each run.

Needs neither Hydra nor MLflow: python -m scripts.benchmarks.training [--device cuda]
"""

import argparse
import time
from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
import torch

from pu_bench.data.noise import contaminate, hide
from pu_bench.methods.risk import RiskMinimizer
from pu_bench.methods.together import fit_all
from pu_bench.priors.bbe import bbe
from scripts.benchmarks.usual import METHODS, RATES, Problem, report, usual_loop

Run = tuple[np.ndarray, str, float]  # labels, method and prior


def compare(name: str, seeds: int, device: str) -> None:
    """A seed has 64 runs under the paper's four readings, the first 16 of them under the first."""
    totals = defaultdict[int, np.ndarray](lambda: np.zeros((2, 2)))
    for seed in range(seeds):
        problem, runs = Problem.of(name, seed), []
        for noise, known, rate in product((contaminate, hide), (False, True), RATES):
            s = problem.labels(noise, rate)
            estimate = bbe(X=problem.X, s=s == 1, scenario="single_set", seed=seed, C=problem.C)
            runs += [
                (s, method, float(problem.y.mean()) if known else estimate) for method in METHODS
            ]
        for measure in (_stack, _loop):  # once untimed, to load what torch loads on first use
            measure(problem, runs[:1], device)
        looped = [_loop(problem, [run], device) for run in runs]
        for width in (16, 64):
            # A stack is over so soon that one timing of it is mostly noise.
            stacked = np.mean([_stack(problem, runs[:width], device) for _ in range(3)], axis=0)
            totals[width] += [stacked, np.sum(looped[:width], 0)]
    for width, (ours, theirs) in totals.items():
        count = seeds * width
        report(
            f"{name}, stacks of {width}", ours[0], theirs[0], (ours[1] / count, theirs[1] / count)
        )


def _stack(problem: Problem, runs: list[Run], device: str) -> np.ndarray:
    """The seconds taken, and the sum of the accuracies."""
    shared: Any = {"batch_size": problem.batch_size, "device": device, "random_state": problem.seed}
    start = time.perf_counter()
    tasks = [
        (
            RiskMinimizer(
                loss=METHODS[name][0],
                risk=METHODS[name][1],
                prior=prior,
                balance=False,
                prepare=False,
                **shared,
            ),
            s,
        )
        for s, name, prior in runs
    ]
    fit_all(problem.X, tasks)
    seconds = time.perf_counter() - start
    return np.array(
        [seconds, sum(model.score(problem.X_test, problem.y_test) for model, _ in tasks)]
    )


def _loop(problem: Problem, runs: list[Run], device: str) -> np.ndarray:
    start = time.perf_counter()
    nets = [usual_loop(problem, *run, device) for run in runs]
    seconds = time.perf_counter() - start
    return np.array(
        [seconds, sum(np.mean((problem.scores(n) > 0) == problem.y_test) for n in nets)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    device = parser.parse_args().device
    torch.manual_seed(0)
    for name, seeds in (("synthetic", 2), ("heart", 5), ("mnist", 1)):
        compare(name, seeds, device)


if __name__ == "__main__":
    main()
