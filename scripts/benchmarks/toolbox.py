"""One nnPU fit against pu-toolbox's: the same network, loss, optimiser, epochs and steps."""

import math
import time

import numpy as np
import torch
from pu_toolbox.estimators.risk.nnpu import NonNegativePUClassifier

from pu_bench.data.noise import hide
from pu_bench.methods.registry import make_estimator
from scripts.benchmarks.usual import Problem, report

EPOCHS = 30
SEEDS = {"synthetic": 3, "heart": 20, "mnist": 2}


def measure(problem: Problem) -> list[tuple[float, float]]:
    """The seconds and the accuracy of ours, then of theirs."""
    s, prior, net = problem.labels(hide, 0.0), float(problem.y.mean()), problem.network()
    # It takes the unlabelled rows as the population sample, so both are given such a sample.
    X, s = np.vstack([problem.X[s == 1], problem.X]), np.repeat([1, 0], [s.sum(), len(s)])
    shared = {"batch_size": problem.batch_size, "device": "cpu", "random_state": problem.seed}
    ours = make_estimator("nnpu", loss="sigmoid", prior=prior, scenario="case_control", **shared)
    ours.set_params(balance=False, prepare=False)  # the method as the toolbox has it
    # Its batch size counts P and U apart, and ours together.
    batch_size = math.ceil(len(s) / math.ceil(len(problem.X) / problem.batch_size))
    ours.set_params(
        optimizer="adam", lr=1e-3, weight_decay=0.0, epochs=EPOCHS, batch_size=batch_size
    )
    theirs = NonNegativePUClassifier(net, class_prior=prior, max_epochs=EPOCHS, **shared)
    results = []
    for model in (ours, theirs):
        start = time.perf_counter()
        model.fit(X, s)
        seconds = time.perf_counter() - start
        results.append((seconds, np.mean((model.predict(problem.X_test) == 1) == problem.y_test)))
    return results


def main() -> None:
    torch.manual_seed(0)
    measure(Problem.of("heart", 0))  # untimed, to load what torch loads on first use
    for name, seeds in SEEDS.items():
        ours, theirs = np.mean([measure(Problem.of(name, seed)) for seed in range(seeds)], axis=0)
        report(name, ours[0], theirs[0], (ours[1], theirs[1]))


if __name__ == "__main__":
    main()
