"""Invented tables of runs, whose results can be worked out by hand."""

import itertools

import numpy as np
import pandas as pd
import pytest

from pu_bench.report.paper.readings import ABLATION
from pu_bench.report.statistics import METRICS
from tests.report.shipped import STUDIES, write_study

SIZES = {"synthetic": (2000, 2, 0.5), "heart": (303, 13, 139 / 303), "mnist": (10000, 784, 0.098)}
LEADS = {"upu": 0, "nnpu": 1, "nnpu_rectified": 1, "trunc_logistic": 3, "ramp": 4}


def invented_run(part, dataset, method, rate, seed, tau=2.0):
    """Accuracy is 80 − 20η + the method's lead + the seed + (τ − 2); later metrics add 1 each."""
    accuracy = 80 - 20 * rate + LEADS[method] + seed + tau - 2
    name = f"{dataset} {method} {rate} {seed} {tau}"
    run = {"part": part, "dataset": dataset, "method": method, "noise.rate": rate, "seed": seed}
    run |= {"noise": "contaminate", "prior": "bbe", "method.tau": tau, "status": "finished"}
    run |= dict.fromkeys(("cell", "run_id", "command"), name) | {"sees_true_labels": False}
    run |= {"modules": f"1:losses 1:{method}"}
    run |= dict.fromkeys(("commit", "device", "versions", "error"), "a")
    run |= dict(
        zip(("data/rows", "data/features", "data/positive_share"), SIZES[dataset], strict=True)
    )
    run |= {f"test/{metric}": (accuracy + i) / 100 for i, metric in enumerate(METRICS)}
    return run | {"test/predicted_positive": 0.5, "prior/used": 0.5}


def invented_runs():
    grid = itertools.product(SIZES, ["upu", *ABLATION], (0.0, 0.2, 0.4, 0.6), range(3))
    taus = itertools.product(SIZES, range(3), (1.0, 1.5, 2.0, 2.5, 3.0))
    rows = [invented_run("grid", *cell) for cell in grid]
    rows += [invented_run("tau", d, "trunc_logistic", 0.2, seed, tau) for d, seed, tau in taus]
    return pd.DataFrame(rows)


def invented_board(methods, datasets=7, seeds=2, rates=(0.0, 0.2), noise=0.0):
    """A tuned leaderboard with its two further parts. π is 0.3, but 0.7 in the data set d0.

    Every score is 90 − the method's position − 10η + the data set's number / 10, with normal
    `noise`. It is 2 less untuned, or 4 for nnpu, the one network, and 1 more with the oracle.
    naive is never tuned, supervised sees true labels, and ramp gains 0.5 by the other prior.
    """
    rng, rows = np.random.default_rng(0), []
    ways = [("grid", "labels", "bbe"), ("other_prior", "labels", "corrected")]
    ways += [("tuning", "none", "bbe"), ("tuning", "oracle", "bbe")]
    cells = itertools.product(ways, enumerate(methods), range(datasets), rates, range(seeds))
    for (part, tuning, prior), (position, method), number, rate, seed in cells:
        if (part == "other_prior" and method != "ramp") or (part == "tuning" and seed):
            continue
        used = "none" if method == "naive" else tuning
        gain = {"none": -4 if method == "nnpu" else -2, "labels": 0, "oracle": 1}[used]
        score = 90 - position - 10 * rate + number / 10 + gain + 0.5 * (part == "other_prior")
        run = invented_run(part, "heart", "nnpu", rate, seed)
        run |= {"dataset": f"d{number}", "method": method, "tuning": tuning, "prior": prior}
        run |= {"cell": f"{number} {method} {rate} {seed} {used} {prior}", "imported": ""}
        run["sees_true_labels"] = method == "supervised" or used == "oracle"
        run |= {f"test/{metric}": (score + noise * rng.normal()) / 100 for metric in METRICS}
        run |= dict.fromkeys(["prior/true", "test/positive_share"], 0.3 if number else 0.7)
        run |= {"noise/wrong": rate, "is_network": method == "nnpu", "train/seconds": 12.5}
        rows.append(run | ({} if used == "none" else {"tuning/trials": 8, "tuning/chosen": number}))
    return pd.DataFrame(rows)


@pytest.fixture
def board_of():
    return invented_board


@pytest.fixture
def paper_runs():
    return invented_runs()


@pytest.fixture(scope="session")
def paper_report(tmp_path_factory):
    """The folder of the paper's report, on runs with failures, gaps, warnings and a repeated seed."""
    runs = invented_runs()
    for pattern, status in (
        ("heart upu 0.0 [12]", "failed"),
        ("heart nnpu 0.0", "missing"),
        ("heart trunc_logistic 0.2 2 3.0", "failed"),
    ):
        chosen = runs["cell"].str.match(pattern)
        runs.loc[chosen, "status"] = status
        runs.loc[chosen, runs.columns.str.contains("/")] = None
    runs.loc[runs["cell"] == "mnist ramp 0.6 0 2.0", ["test/predicted_positive", "modules"]] = [
        0,
        "2:losses",
    ]
    runs["error"] = "=1+1 <script>alert(1)</script>"
    folder = tmp_path_factory.mktemp("report")
    drawn = STUDIES["paper"].runs_with_curves(runs)
    runs["risk_by_epoch"] = [[0.5, 0.3, 0.2] if run in drawn else None for run in runs["run_id"]]
    runs["warnings"] = runs["method"].map({"ramp": "ranks_backwards"})
    repeats = runs[runs["seed"] == 0]
    write_study("paper", pd.concat([runs, repeats]), [], folder)
    return folder


@pytest.fixture
def runs_of():
    """Builds runs from each method's results by seed: an accuracy, or the status of a run with none."""

    def build(results, key="method"):
        rows = []
        for name, by_seed in results.items():
            for seed, result in enumerate(by_seed):
                run = invented_run("grid", "heart", "nnpu", 0.0, seed)
                if isinstance(result, str):
                    run = {k: v for k, v in run.items() if "/" not in k} | {"status": result}
                else:
                    run["test/accuracy"] = result
                rows.append(run | {key: name, "cell": f"{name} {seed}"})
        return pd.DataFrame(rows)

    return build
